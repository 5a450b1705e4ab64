import FieldCrypto
import MigrationEngine
import MigrationPolicy
import Secrets
import StoreAPI
import Wording

/// Moves secrets from preferences to the keychain, and back.
///
/// It keeps no state: a secret leaves one place only once it has been read back from the other, so after a stop at any step
/// the same command finds what is left.
package struct PreferenceMove {
  /// What `plan` and `status` show.
  package struct Survey: Encodable, Sendable {
    package var database: String
    package var service: String
    /// Those that are still in the preferences.
    package var secretsLeft: Int
    package var isDone: Bool
    package var warnings: [Finding] = []
    package var blockers: [Finding] = []
  }

  private let policy: PreferencesPolicy
  private let storage: any PreferenceStorage
  private let keychain: any SecretStore
  private let snapshot: PreferenceSnapshot
  private let stop: StopRequest

  /// `setup` gives the snapshot's key.
  package init(
    _ policy: PreferencesPolicy, from storage: any PreferenceStorage, to keychain: any SecretStore,
    snapshotDirectory: String, _ setup: Setup
  ) {
    self.policy = policy
    self.storage = storage
    self.keychain = keychain
    snapshot = PreferenceSnapshot(folder: snapshotDirectory, name: policy.service, key: setup.credential.key)
    stop = setup.stop
  }

  /// With `asksKeychain`, it also finds the accounts that hold something else.
  package func survey(asksKeychain: Bool) throws -> Survey {
    let documents = try documents()
    let places = documents.flatMap(\.places)
    var survey = Survey(
      database: storage.label, service: policy.service, secretsLeft: places.count { $0.secret != nil }, isDone: false)
    survey.isDone =
      try survey.secretsLeft == 0 && !places.contains(where: \.isUnfit) && unsetFlags(of: documents).isEmpty
    for entry in policy.entries where documents.first(where: { $0.entry == entry })?.places.isEmpty != false {
      survey.warnings.append(
        Finding(
          .unmatchedPaths, "the preference \(entry.name) is not set, or no `path` selects anything in it",
          remedy: "compare the names; they are case-sensitive"))
    }
    var seen: Set<String> = []
    for place in places {
      if place.isUnfit || (place.secret != nil && place.account == nil) {
        survey.blockers.append(
          Finding(
            .lossyFormat, "a secret at \(place.path) is not plain text, or lacks a member that its `account` names",
            remedy: "mend that item"))
      }
      guard let account = place.account else { continue }
      // An item with no secret counts too: a rollback would give it the other's.
      if !seen.insert(account).inserted && places.contains(where: { $0.account == account && $0.secret != nil }) {
        survey.blockers.append(
          Finding(
            .accountConflict, "two items have the account \(account)",
            remedy: "name a member in `account` that tells them apart"))
      } else if asksKeychain, let secret = place.secret, let held = try held(by: account), !held.isSame(as: secret) {
        survey.blockers.append(
          Finding(.accountConflict, "the account \(account) holds another value", remedy: "remove the older of the two")
        )
      }
    }
    survey.blockers = survey.blockers.uniqued()
    return survey
  }

  package func run(takesSnapshot: Bool) throws -> Summary {
    let documents = try documents()
    try survey(asksKeychain: true).blockers.requireNone()
    let moving = documents.flatMap(\.places).compactMap { place in
      place.secret.flatMap { secret in place.account.map { ($0, secret, place.label) } }
    }
    if takesSnapshot && !moving.isEmpty {
      try snapshot.add(Dictionary(moving.map { ($0.0, $0.1) }) { first, _ in first })
    }
    for (account, secret, label) in moving {
      try step()
      try keychain.store(secret, service: policy.service, account: account, label: label)
      guard try held(by: account)?.isSame(as: secret) == true else {
        throw SecretStoreError("it did not give back what it was given for \(account)")
      }
    }
    try write(documents, flags: unsetFlags(of: documents).map { ($0, .flag(true)) }) { place, member, object in
      if place.secret != nil { object[member] = nil }
    }
    var summary = Summary(.done, "moved \(moving.count.counting("secret")) to the keychain")
    summary.counts[.encrypted] = moving.count
    summary.hint =
      snapshot.exists ? "`\(command: .verify)`; then `\(command: .finalize, .yes)` deletes the snapshot" : nil
    return summary
  }

  package func verify() throws -> Summary {
    let survey = try survey(asksKeychain: false)
    let (found, lost) = try inKeychain(documents())
    var summary = Summary(.done, "\(found.count.counting("secret")) in the keychain, and none in the preferences")
    summary.counts[.sealed] = found.count
    if !survey.isDone {
      summary.end(
        .failed, "the move is not done: \(survey.secretsLeft.counting("secret")) left in the preferences",
        hint: "`\(command: .run)` does it")
    } else if !lost.isEmpty {
      summary.end(
        .failed, Self.loss(of: lost), hint: "`\(command: .rollback, .restoreDamaged)` takes them from the snapshot")
    }
    return summary
  }

  package func finalize() throws -> Summary {
    var summary = try verify()
    guard summary.status == .done else { return summary }
    summary.message += try "; no snapshot is left" + strays(besides: documents())
    try storage.removeLeftovers()
    try snapshot.delete()
    return summary
  }

  /// What the application has stored since is kept. A secret that the keychain has lost stops it, unless the operator says otherwise.
  package func rollback(restoresLost: Bool, forgetsLost: Bool) throws -> Summary {
    let documents = try documents()
    let (found, lost) = try inKeychain(documents)
    guard lost.isEmpty || restoresLost || forgetsLost else {
      return Summary(
        .failed, "\(Self.loss(of: lost)); nothing was changed",
        hint: "add \(option: .restoreDamaged) to take them from the snapshot, or \(option: .forget) to leave them out")
    }
    try documents.flatMap(\.places).compactMap { place -> Finding? in
      guard let account = place.account, let held = found[account],
        place.isUnfit || place.secret?.isSame(as: held) == false
      else { return nil }
      return Finding(
        .accountConflict, "the account \(account) holds another value than the preferences do",
        remedy: "remove the older of the two")
    }.requireNone()
    let secrets = restoresLost ? found.merging(lost) { held, _ in held } : found
    let flags = try storage.values(of: policy.entries.compactMap(\.doneFlag)).filter { $0.value == .flag(true) }
    try write(documents, flags: flags.keys.sorted().map { ($0, nil) }) { place, member, object in
      if let secret = place.account.flatMap({ secrets[$0] }) {
        object[member] = JSONString.quoted(ArraySlice(secret.utf8))[...]
      }
    }
    for account in found.keys.sorted() {
      try step()
      try keychain.remove(service: policy.service, account: account)
    }
    let strays = try strays(besides: documents)
    try snapshot.delete()
    var summary = Summary(.done, "moved \(secrets.count.counting("secret")) back to the preferences\(strays)")
    summary.counts[.decrypted] = secrets.count
    return summary
  }

  /// Names the secrets that were moved for items which have since gone, or changed their account. They are never deleted.
  private func strays(besides documents: [PreferenceDocument]) throws -> String {
    let named = Set(documents.flatMap(\.places).compactMap(\.account))
    let left = try snapshot.read().keys.filter { try !named.contains($0) && held(by: $0) != nil }.sorted()
    return left.isEmpty
      ? "" : "; no item has these accounts now, so they stay in the keychain: \(left.joined(separator: ", "))"
  }

  private func documents() throws -> [PreferenceDocument] {
    let values = try storage.values(of: policy.entries.map(\.name))
    return try policy.entries.compactMap { entry in
      try values[entry.name].map { try PreferenceDocument($0, of: entry, in: storage.label) }
    }
  }

  private func unsetFlags(of documents: [PreferenceDocument]) throws -> [String] {
    let flags = documents.compactMap(\.entry.doneFlag).uniqued()
    let values = try storage.values(of: flags)
    return flags.filter { values[$0] != .flag(true) }
  }

  private func held(by account: String) throws -> String? {
    try stop.check()
    return try keychain.secret(service: policy.service, account: account)
  }

  /// By account, for the items that are still there. `lost` are in the snapshot alone.
  private func inKeychain(_ documents: [PreferenceDocument]) throws -> (found: [String: String], lost: [String: String])
  {
    let moved = try snapshot.read()
    var (found, lost) = ([String: String](), [String: String]())
    for place in documents.flatMap(\.places) {
      guard let account = place.account else { continue }
      found[account] = try held(by: account)
      if found[account] == nil && place.secret == nil { lost[account] = moved[account] }
    }
    return (found, lost)
  }

  private func write(
    _ documents: [PreferenceDocument], flags: [(name: String, value: PreferenceValue?)],
    _ change: (PreferenceDocument.Place, String, inout JSONObject) -> Void
  ) throws {
    let edited = try documents.map {
      (name: $0.entry.name, value: try $0.edited(in: storage.label, change) as PreferenceValue?, before: $0.stored)
    }
    let changes = edited.filter { $0.value != $0.before }.map { (name: $0.name, value: $0.value) } + flags
    if changes.isEmpty { return }
    try step()
    guard try self.documents().map(\.stored) == documents.map(\.stored) else {
      throw MigrationError(
        .stopped, "the preferences have changed meanwhile", hint: "repeat the command", reason: .inUse)
    }
    try storage.write(changes)
  }

  private func step() throws {
    try stop.check()
    try FaultInjection.step()
  }

  private static func loss(of lost: [String: String]) -> String {
    "the keychain lacks \(lost.count.counting("secret")) that it was given, as of \(lost.keys.sorted().prefix(5).joined(separator: ", "))"
  }
}

extension String {
  /// Two spellings of "é" are two passwords.
  fileprivate func isSame(as other: String) -> Bool { utf8.elementsEqual(other.utf8) }
}
