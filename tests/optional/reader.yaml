name: reader
instructions: {inline: Read the note.}
command: [cat]
