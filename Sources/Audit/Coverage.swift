import MigrationEngine

/// A field's values, each in exactly one class.
struct Coverage: Encodable, Sendable {
  var authenticated: Int
  /// Ciphertext under a key that is by design not at hand, so nothing vouches for it.
  var unopened: Int
  /// Plaintext that the policy leaves out.
  var excluded: Int
  /// Plaintext that the policy wants encrypted.
  var plaintext: Int
  var faulty: Int
  var null: Int

  init(_ counts: OutcomeCounts) {
    authenticated = counts[.sealed]
    unopened = counts.total(of: [.locked, .forgotten, .kept])
    excluded = counts[.excluded]
    plaintext = counts.total(of: [.plaintext, .skipped, .ownerless, .inexact, .malformed])
    faulty = counts.total(of: [.misplaced, .damaged, .foreign, .retiredKey, .twinDiffers, .unconverted])
    null = counts[.null]
  }

  /// Those that are not NULL.
  var values: Int { authenticated + unopened + excluded + plaintext + faulty }

  /// The authenticated share, rounded down, so that one plaintext value in a million is not 100%.
  var percentage: String {
    guard values > 0 else { return "no values" }
    let permille = authenticated * 1000 / values
    if permille == 0 && authenticated > 0 { return "under 0.1%" }
    return permille % 10 == 0 ? "\(permille / 10)%" : "\(permille / 10).\(permille % 10)%"
  }
}
