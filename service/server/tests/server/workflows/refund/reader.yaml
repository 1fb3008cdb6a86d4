name: reader
instructions: {inline: Say what went wrong.}
model: {provider: openai, name: reader, endpoint: "${MODEL_URL}", api_key: not-a-real-key}
token_budget: 1000
optional_context: [history]
