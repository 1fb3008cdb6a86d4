name: listener
instructions: {inline: Say whether the customer is angry.}
model: {provider: openai, name: listener, endpoint: "${MODEL_URL}", api_key: not-a-real-key}
