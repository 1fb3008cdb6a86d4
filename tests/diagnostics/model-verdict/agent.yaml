name: reader
instructions: {inline: Read the total.}
model: {provider: ollama, name: small}
