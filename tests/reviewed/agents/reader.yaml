name: reader
instructions: {inline: Say what the fault is.}
command: [echo, '{"fault": "damaged"}']
