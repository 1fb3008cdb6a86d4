name: echo
instructions: {inline: Answer as JSON.}
command: [cat]
