import MigrationEngine
import MigrationPolicy
import Preferences
@_exported import Secrets

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What is needed of `UserDefaults`. On Linux, write `extension UserDefaults: @retroactive PreferenceStore {}`.
public protocol PreferenceStore: AnyObject {
  /// Nil for one that is not set.
  func object(forKey key: String) -> Any?
  /// Sets one.
  func set(_ value: Any?, forKey key: String)
  /// Removes one.
  func removeObject(forKey key: String)
  /// Waits until the changes are stored, and says whether they are.
  func synchronize() -> Bool
}

#if canImport(Darwin)
  extension UserDefaults: PreferenceStore {}
#endif

/// Moves the secrets in a preference's JSON to the keychain. Its calls block, and throw a `MigratorError`.
///
/// Stop it at any step, and each secret is in one place or both. The same call goes on from there.
public struct KeychainMigrator {
  /// Where a secret is, and where it goes.
  public struct Secret: Sendable {
    fileprivate let path: String
    fileprivate let account: String
    fileprivate let label: String?

    /// `path` ends in the name of a member. In `account`, `{name}` stands for a sibling of that member.
    public init(path: String, account: String, label: String? = nil) {
      self.path = path
      self.account = account
      self.label = label
    }
  }

  private let policy: PreferencesPolicy
  private let storage: any PreferenceStorage
  private let keychain: any SecretStore
  private let snapshotDirectory: String

  /// - Parameters:
  ///   - preferences: Usually a `UserDefaults`.
  ///   - preference: The one that holds the JSON.
  ///   - doneFlag: A Bool that is set last.
  ///   - secrets: What to move.
  ///   - service: The keychain's service. Its account `migrator snapshot key` holds the key of the snapshot.
  ///   - snapshotDirectory: Where an encrypted copy of the secrets stays until `finalize`.
  ///   - keychain: By default the system's.
  /// - Throws: If the settings contradict each other.
  public init(
    _ preferences: any PreferenceStore, preference: String, doneFlag: String? = nil, secrets: [Secret], service: String,
    snapshotDirectory: URL, keychain: any SecretStore = SystemSecretStore()
  ) throws(MigratorError) {
    do {
      let listed = try secrets.map {
        try PreferencesPolicy.Secret(path: Located($0.path), account: $0.account, label: $0.label)
      }
      policy = PreferencesPolicy(
        service: service,
        entries: [try PreferencesPolicy.Entry(Located(preference), doneFlag: doneFlag, secrets: listed)])
      self.snapshotDirectory = try snapshotDirectory.localPath()
    } catch {
      throw MigratorError(MigrationError(error))
    }
    storage = Defaults(store: preferences)
    self.keychain = keychain
  }

  /// With nothing left to move, it does not touch the keychain, so it suits every launch. A preference that is not
  /// set, or in which no path selects anything, is among the summary's warnings.
  @discardableResult
  public func run() throws(MigratorError) -> Migrator.Summary {
    try perform(if: { !$0.isDone }, { try $0.run(takesSnapshot: true) })
  }

  /// Throws if a secret is still in the preferences, or if the keychain has lost one.
  @discardableResult
  public func verify() throws(MigratorError) -> Migrator.Summary { try perform { try $0.verify() } }

  /// Verifies, and deletes the snapshot.
  @discardableResult
  public func finalize() throws(MigratorError) -> Migrator.Summary { try perform { try $0.finalize() } }

  /// Puts back what the keychain holds now, and takes from the snapshot what it has lost.
  @discardableResult
  public func rollback() throws(MigratorError) -> Migrator.Summary {
    try perform { try $0.rollback(restoresLost: true, forgetsLost: false) }
  }

  private func perform(
    if isNeeded: (PreferenceMove.Survey) -> Bool = { _ in true }, _ body: (PreferenceMove) throws -> Summary
  ) throws(MigratorError) -> Migrator.Summary {
    var summary = Summary(.done, "no secret is left to move")
    var setup = Setup()
    var move: PreferenceMove {
      PreferenceMove(policy, from: storage, to: keychain, snapshotDirectory: snapshotDirectory, setup)
    }
    let survey: PreferenceMove.Survey
    do {
      survey = try move.survey(asksKeychain: false)
      if isNeeded(survey) {
        setup.credential.key = try keychain.loadOrCreateKey(service: policy.service, account: "migrator snapshot key")
        summary = try body(move)
      }
    } catch {
      throw MigratorError(MigrationError(error))
    }
    return try Migrator.Summary(summary, warnings: survey.warnings)
  }
}

private struct Defaults: PreferenceStorage {
  let store: any PreferenceStore
  let label = "the preferences"

  func values(of names: [String]) -> [String: PreferenceValue] {
    names.reduce(into: [:]) { values, name in
      values[name] = store.object(forKey: name).map {
        ($0 as? Data).map { .data(Array($0)) } ?? ($0 as? String).map { .text(Array($0.utf8)) } ?? ($0 as? Bool).map(
          PreferenceValue.flag) ?? .other
      }
    }
  }

  func write(_ changes: [(name: String, value: PreferenceValue?)]) throws {
    for (name, value) in changes {
      switch value {
      case .text(let bytes): store.set(String(decoding: bytes, as: UTF8.self), forKey: name)
      case .data(let bytes): store.set(Data(bytes), forKey: name)
      case .flag(let flag): store.set(flag, forKey: name)
      case .other, nil: store.removeObject(forKey: name)
      }
    }
    guard store.synchronize() else { throw MigrationError(.failed, "the preferences could not be stored") }
  }
}
