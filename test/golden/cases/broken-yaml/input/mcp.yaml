version: 1
name: claims
tools:
  get_claim: [GET /claims
