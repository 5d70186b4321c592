version: 1
name: claims
tools:
  ping: { description: Answers., readonly: true }
