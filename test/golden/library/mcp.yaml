# yaml-language-server: $schema=src/generated/mcp.schema.json
# What this server exposes, and as what. After a change, run `npm run generate`.
version: 1
name: library

# call_read_tool lets the model filter a result, and join all of its pages.
builtins: [call_read_tool]

api:
  source: ../../../examples/demo/library.yaml
  baseUrl: https://library.example.com/v1

tools:
  # books
  search_books: GET /books
  get_book: GET /books/{isbn}
  get_cover: GET /books/{isbn}/cover

  # loans
  borrow_book: POST /loans
  cancel_loan: DELETE /loans/{id}
