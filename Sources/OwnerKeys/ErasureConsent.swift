import MigrationEngine

/// What the operator accepts in giving up an owner's key. Each of these is a blocker otherwise.
package struct ErasureConsent: Sendable {
  /// That no snapshot which is lost, or which another database took, holds the owner's values.
  package var assumesNoSnapshot = false
  /// That the owner's plaintext which the policy leaves out stays readable.
  package var keepsExcluded = false
  /// That values under the key share its fate, in rows whose owner has become NULL.
  package var includesOwnerless = false

  package init() {}

  func covers(_ obstacle: Outcome) -> Bool {
    (obstacle == .status(.excluded) && keepsExcluded) || (obstacle == .status(.ownerless) && includesOwnerless)
  }
}
