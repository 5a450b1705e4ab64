import Primitives

/// A deliberately slow way from a passphrase to a key. Its three parts are stored, and none is secret.
package struct PassphraseKDF: Equatable, Codable, Sendable {
  package enum Name: String, CaseIterable, Codable, Sendable {
    case argon2id
    case pbkdf2 = "pbkdf2-sha256"

    /// The best that this system has.
    package static let usual: Name = Argon2.isAvailable ? .argon2id : .pbkdf2
  }

  /// Argon2id has the first three, and PBKDF2 the last.
  package struct Costs: Equatable, Codable, Sendable {
    package var memoryKiB: Int?
    package var passes: Int?
    package var lanes: Int?
    package var rounds: Int?
  }

  static let saltSizes = 16...64

  package var name: Name
  /// In hex.
  package var salt: String
  package var costs: Costs

  package init(name: Name, salt: String, costs: Costs) {
    self.name = name
    self.salt = salt
    self.costs = costs
  }

  /// With today's costs and a fresh salt.
  package init(_ name: Name) throws {
    let costs = name == .argon2id ? Costs(memoryKiB: 65_536, passes: 3, lanes: 1) : Costs(rounds: 600_000)
    self.init(name: name, salt: Hex.string(try RandomBytes.draw(16)), costs: costs)
  }

  /// Stored costs are bounded first, so that an altered record can neither exhaust the machine nor make guessing cheap.
  package func key(from passphrase: Passphrase) throws -> EncryptionKey {
    guard let salt = Hex.decode(Array(salt.utf8)[...]) else { throw CryptoError.damagedWrappedKey }
    _ = try Self.bounded(salt.count, "salt length", to: Self.saltSizes)
    return try EncryptionKey { key in
      try passphrase.withBytes { password in
        switch name {
        case .argon2id:
          try Argon2(
            memoryKiB: Self.bounded(costs.memoryKiB, "memoryKiB", to: 19_456...1_048_576),
            passes: Self.bounded(costs.passes, "passes", to: 2...16),
            lanes: Self.bounded(costs.lanes, "lanes", to: 1...16)
          ).derive(from: password, salt: salt, into: key)
        case .pbkdf2:
          let rounds = try Self.bounded(costs.rounds, "rounds", to: 100_000...10_000_000)
          try PBKDF2.derive(from: password, salt: salt, rounds: rounds, digest: "sha256", into: key)
        }
      }
    }
  }

  private static func bounded(_ value: Int?, _ name: String, to bounds: ClosedRange<Int>) throws -> Int {
    guard let value, bounds.contains(value) else { throw CryptoError.costOutOfBounds(name, bounds) }
    return value
  }
}
