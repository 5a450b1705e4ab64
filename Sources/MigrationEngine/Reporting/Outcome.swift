/// What a pass has noticed besides a value's status. The raw values are stored, and printed in JSON.
package enum Remark: String, CaseIterable, Sendable {
  /// Authentic under another key than the one that would seal it now.
  case staleKey = "stale_key"
  /// Sealed with less padding than the field asks for.
  case unpadded
  /// Sealed in a way that the field's library would misread, or not find.
  case outdated
  /// Sealed, around ciphertext under a key that is being replaced.
  case nestedCiphertext = "nested_ciphertext"
  /// Plaintext lies beside its twin after `finalize`.
  case twinRefilled = "twin_refilled"
  case staleIndex = "stale_index"
  /// A row whose version is 0 though it holds nothing to encrypt.
  case unmarked
  case differsFromSnapshot = "differs_from_snapshot"
}

/// What a pass has done to a value. The raw values are stored, and printed in JSON.
package enum Action: String, CaseIterable, Sendable {
  case encrypted, decrypted, emptied, rotated, rewrapped, restored
  /// Sealed again in the format that it was converted from.
  case reverted
  /// The database has refused the write.
  case rejected
  /// These two count rows.
  case exported, imported
}

/// Anything that a pass counts.
package enum Outcome: Hashable, Sendable {
  case status(ValueStatus)
  case remark(Remark)
  case action(Action)

  /// In the order in which they are listed.
  package static let all: [Outcome] =
    ValueStatus.allCases.flatMap { $0 == .retiredKey ? [Outcome.remark(.staleKey), .status($0)] : [.status($0)] }
    + Remark.allCases.filter { $0 != .staleKey }.map(Outcome.remark) + Action.allCases.map(Outcome.action)

  /// What a run puts right by itself.
  static let pending: [Outcome] = [
    .status(.plaintext), .status(.unconverted), .remark(.staleIndex), .remark(.unpadded), .remark(.outdated),
  ]
  /// What a rollback does to a value.
  static let undone: [Outcome] = [.action(.decrypted), .action(.reverted)]
  package static let faults: [Outcome] =
    pending + statuses(ValueStatus.unreadable + [.twinDiffers]) + [.remark(.twinRefilled), .action(.rejected)]
  /// What a rollback leaves behind, and so what keeps it from restoring the schema.
  static let leftovers: [Outcome] =
    statuses([.misplaced, .damaged, .foreign, .retiredKey, .locked, .forgotten, .twinDiffers]) + [.action(.rejected)]

  package static func statuses(_ statuses: some Sequence<ValueStatus>) -> [Outcome] { statuses.map(Outcome.status) }

  package var name: String {
    switch self {
    case .status(let status): status.rawValue
    case .remark(let remark): remark.rawValue
    case .action(let action): action.rawValue
    }
  }
}

extension Outcome: Codable {
  static let byName = Dictionary(uniqueKeysWithValues: all.map { ($0.name, $0) })

  package func encode(to encoder: any Encoder) throws { try name.encode(to: encoder) }

  package init(from decoder: any Decoder) throws {
    guard let outcome = Self.byName[try String(from: decoder)] else {
      throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "an outcome"))
    }
    self = outcome
  }
}
