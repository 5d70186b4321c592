version: 1
name: claims
api: { source: openapi.yaml }
tools:
  get_claim: GET /claim/{id}
