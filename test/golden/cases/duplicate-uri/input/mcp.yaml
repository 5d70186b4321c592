version: 1
name: claims
resources:
  one: { uri: "docs://a", text: One. }
  two: { uri: "docs://a", text: Two. }
