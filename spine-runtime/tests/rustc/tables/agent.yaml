name: reader
instructions: {inline: Answer as JSON.}
command: [cat]
