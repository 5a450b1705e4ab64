/// Another library's key, made from the secrets that its users already have, in the way that it makes it.
package struct LibraryKey: Sendable {
  /// Tells apart the keys that are made from the same secrets.
  package let name: String
  /// What the library calls the secret, then any other that is needed.
  package let variables: [String]
  /// What the first one must hold.
  package let expectation: String
  /// Given the values of `variables`. Nil if they are not a key.
  package let make: @Sendable ([String]) throws -> EncryptionKey?

  package init(
    _ name: String, from variables: [String], expecting expectation: String,
    make: @escaping @Sendable ([String]) throws -> EncryptionKey?
  ) {
    self.name = name
    self.variables = variables
    self.expectation = expectation
    self.make = make
  }
}

extension LibraryKey: Equatable {
  package static func == (left: Self, right: Self) -> Bool { left.name == right.name }
}
