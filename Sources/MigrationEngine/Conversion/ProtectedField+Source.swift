// A conversion is a migration whose field starts as ciphertext. Its rollback goes back to that ciphertext's format.
extension ProtectedField {
  /// The migration of a field that only describes what `from` has named.
  static let foreignMigration = 0

  /// What it is converted from.
  package var source: ProtectedField? { earlier?.first }

  /// Whether the application has encrypted it, and no run of ours.
  var isForeign: Bool { migration == Self.foreignMigration }

  /// Whether its rollback leaves a field that an earlier migration protects.
  var revertsToOurs: Bool { source?.isForeign == false }

  /// Whether the earlier ciphertext stays in the field's own column, beside a twin.
  var hasSourceBeside: Bool { twin != nil && source != nil && source?.twin == nil }

  /// Whether values may still have to be opened, or sealed, in the earlier format.
  package var needsSource: Bool {
    source != nil && (isRollingBack || (hasSourceBeside ? plaintext == .kept : isConverted != true))
  }

  /// Itself and each earlier form, the latest first.
  var lineage: [ProtectedField] { Array(sequence(first: self, next: \.source)) }

  /// What is left once a rollback has undone it. Nil if that is no longer ours.
  var reverted: ProtectedField? {
    guard var old = source, !old.isForeign else { return nil }
    old.column = column
    old.formerNames = formerNames
    old.isListed = isListed
    guard !hasSourceBeside else { return old }
    old.twin = twin
    old.plaintext = plaintext
    old.isSwitched = isSwitched
    return old
  }

  /// As another database takes it over. Its migrations mean nothing there.
  package mutating func forgetEarlierMigrations() {
    // What the application had encrypted itself must never come back as plaintext.
    if needsSource {
      earlier?[0].migration = Self.foreignMigration
    } else {
      earlier = lineage.dropFirst().first(where: \.isForeign).map { [$0] }
    }
  }
}
