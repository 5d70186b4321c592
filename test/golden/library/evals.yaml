# Requests as your users put them, with the calls that they should lead to.
# `mcpkiln eval --model <name>` asks a model, and `mcpkiln eval --search-only` needs none.
cases:
  - ask: Get one book and whether it is on the shelf
    calls:
      - tool: get_book
        # args: { id: 7 }   # the call must have at least these
    # never: [a_tool_that_must_not_be_called]
