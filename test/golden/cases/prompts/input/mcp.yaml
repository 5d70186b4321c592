version: 1
name: claims
api: { source: openapi.yaml }
prompts:
  explain:
    description: Explain a claim.
    operation: GET /claims/{id}
    template: "{{data.status}}"
  greet:
    description: Greet a member.
    input:
      name: { type: string }
