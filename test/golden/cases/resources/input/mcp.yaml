version: 1
name: claims
api: { source: openapi.yaml }
resources:
  claim: "GET /claims/{id}"
  glossary: { uri: "docs://glossary", description: Words of the trade., text: A claim asks for money. }
  tariff: { uri: "tariffs://{year}", description: The tariff of a year. }
