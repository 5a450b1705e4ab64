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

  /// A key of the same kind as migrator's own.
  package static let plain = LibraryKey("plain", from: [""], expecting: "32 bytes, as base64 or hex") {
    try? EncryptionKey(parsing: $0[0].utf8)
  }

  /// The same key, with its first secrets in other variables.
  package func reading(_ others: [String]) -> LibraryKey {
    let all = Array((others + variables.dropFirst(others.count)).prefix(variables.count))
    return LibraryKey(([name] + all).joined(separator: " "), from: all, expecting: expectation, make: make)
  }
}

extension LibraryKey: Equatable {
  package static func == (left: Self, right: Self) -> Bool { left.name == right.name }
}
