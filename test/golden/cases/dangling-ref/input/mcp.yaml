version: 1
name: claims
api: { source: openapi.yaml }
skip: [getClaims]
