openapi: 3.1.0
info: { title: Claims, version: "1" }
servers: [{ url: "http://127.0.0.1:9" }]
paths:
  /claims/{id}:
    get:
      operationId: getClaim
      summary: Get one claim
      parameters:
        - { name: id, in: path, required: true, schema: { type: integer, format: int64 } }
      responses:
        "200":
          description: The claim.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Claim" }
