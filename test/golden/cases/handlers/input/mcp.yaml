version: 1
name: claims
api: { source: openapi.yaml }
tools:
  get_claim: { operation: "GET /claims/{id}", handler: true }
  is_paid:
    description: Say whether a claim was paid.
    readOnly: true
    uses: ["GET /claims/{id}"]
    input:
      id: { type: string }
    output:
      paid: { type: boolean }
