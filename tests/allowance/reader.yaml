name: reader
instructions: {inline: Read the weekly pay.}
command: [a-program-that-is-not-there]
