import FieldCrypto
import MigrationPolicy
import StoreAPI
import Wording

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Why a command could not do its work, and the next step. It never holds a value, a key or a password.
package struct MigrationError: Error, Sendable, CustomStringConvertible {
  package enum Kind: Sendable {
    case failed
    /// The arguments, the policy, the key or the database's location is wrong. Nothing was written.
    case usage
    /// The plan has blockers. Nothing was written.
    case blocked
    /// Work is left.
    case stopped
  }

  /// A cause that an application can act on.
  package enum Reason: String, Sendable {
    case wrongKey, wrongPassphrase, missingCredential, missingFile, inUse
  }

  package var kind: Kind
  package var reason: Reason?
  package var message: String
  package var hint: Advice?
  package var blockers: [Finding] = []

  package init(_ kind: Kind, _ message: String, hint: Advice? = nil, reason: Reason? = nil) {
    self.reason = reason
    self.kind = kind
    self.message = message
    self.hint = hint
  }

  package init(blockers: [Finding]) {
    self.init(.blocked, "the plan has \(blockers.count.counting("blocker"))")
    self.blockers = blockers
  }

  package init(_ error: any Error) {
    switch error {
    case let error as MigrationError: self = error
    case let error as PolicyError: self.init(.usage, error.description, hint: error.hint)
    case let error as StoreError:
      self.init(
        [.unusable: .usage, .missing: .usage, .tooLong: .stopped][error.kind] ?? .failed, error.message,
        hint: error.hint, reason: [.missing: .missingFile, .busy: .inUse][error.kind])
    case let stop as Stop: self.init(.stopped, stop.message, hint: "repeat the command")
    case let error as FieldCryptoError:
      let hint: Advice? = error.errorNumber.map {
        [ENOSPC, EDQUOT, EFBIG].contains($0)
          ? "free some disk space and repeat the command" : "check the path and its permissions"
      }
      self.init(
        error.kind == .misuse ? .usage : .failed, error.description, hint: hint,
        reason: error.errorNumber == ENOENT ? .missingFile : nil)
    default: self.init(.failed, String(describing: error))
    }
  }

  package var description: String { message }
}

extension [Finding] {
  /// Throws these blockers, if there are any.
  package func requireNone() throws(MigrationError) {
    guard isEmpty else { throw MigrationError(blockers: self) }
  }
}
