openapi: 3.1.0
info:
  title: Lending library
  version: 1.0.0
servers:
  - url: https://library.example.com/v1
security:
  - libraryKey: []
paths:
  /books:
    get:
      operationId: searchBooks
      summary: Search the catalogue by title or author
      tags: [books]
      parameters:
        - { name: q, in: query, description: Words to look for., schema: { type: string } }
        - name: limit
          in: query
          description: The most books to return.
          schema: { type: integer, minimum: 1, maximum: 100, default: 20 }
      responses:
        "200":
          description: The books found.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Book" } }
  /books/{isbn}:
    get:
      operationId: getBook
      summary: Get one book and whether it is on the shelf
      tags: [books]
      parameters:
        - { name: isbn, in: path, required: true, schema: { $ref: "#/components/schemas/Isbn" } }
      responses:
        "200":
          description: The book.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Book" }
  /books/{isbn}/cover:
    get:
      operationId: getCover
      summary: Get the picture on a book's cover
      tags: [books]
      parameters:
        - { name: isbn, in: path, required: true, schema: { $ref: "#/components/schemas/Isbn" } }
      responses:
        "200":
          description: The picture.
          content:
            image/png: {}
  /loans:
    post:
      operationId: borrowBook
      summary: Lend a book to a member
      tags: [loans]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Loan" }
      responses:
        "201":
          description: The new loan.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Loan" }
  /loans/{id}:
    delete:
      operationId: cancelLoan
      summary: Cancel a loan that has not been collected
      tags: [loans]
      parameters:
        - name: id
          in: path
          required: true
          description: The loan's id.
          schema: { type: integer, format: int64 }
      responses:
        "204":
          description: Cancelled.
components:
  securitySchemes:
    libraryKey: { type: apiKey, in: header, name: X-Library-Key }
  schemas:
    Isbn:
      type: string
      description: An ISBN of 13 digits.
      pattern: ^\d{13}$
      examples: ["9780000000002"]
    Book:
      type: object
      required: [isbn, title]
      properties:
        isbn: { $ref: "#/components/schemas/Isbn" }
        title: { type: string, examples: [Firing a Kiln] }
        status: { enum: [on_shelf, on_loan] }
    Loan:
      type: object
      required: [id, isbn, member]
      properties:
        id: { type: integer, format: int64, readOnly: true }
        isbn: { $ref: "#/components/schemas/Isbn" }
        member: { type: string, description: The member's card number. }
        days:
          { type: integer, minimum: 1, maximum: 28, default: 14, description: How long it lasts. }
        pickup:
          type: object
          description: Where the book is collected.
          properties:
            branch: { type: string }
            locker: { type: boolean }
