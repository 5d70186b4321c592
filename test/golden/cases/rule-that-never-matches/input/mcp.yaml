version: 1
name: claims
redact: { everywhere: ["*Phone"] }
