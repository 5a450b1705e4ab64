import FieldCrypto
import StoreAPI
import Wording

/// A database's `State`, and the records that it was read from.
///
/// The records that decide what a command does are sealed together under the data key. Slots are not among them, so that
/// a damaged one shuts no other way in; each has a code of its own.
struct StoredState {
  static let formatVersion = 2

  /// What the database holds.
  private(set) var state = State()
  /// The same, less the debts.
  private var sealedState = State()
  private var records = SealedRecords()
  /// Nil while the database has no state.
  private var format: Int?
  private var seal: StateSeal?
  private var authenticatedUnder: KeyID?

  init() {}

  /// Its tables are read at one instant, since a run may be writing them.
  init(reading store: any Store) throws {
    guard try store.hasState() else { return }
    var stored: [StateRecord] = []
    try store.withConsistentRead(of: []) {
      stored = try [StateTable.meta, .tables, .migrations, .keys].flatMap(store.records)
    }
    // A dump of the schema alone brings our tables along, with nothing in them.
    if stored.isEmpty { return }

    format = try Self.formatVersion(in: stored)
    records = SealedRecords(stored)
    seal = try stored.meta(StateSeal.name)
    sealedState = try State(stored)
    state = sealedState
    try (stored.meta(Debts.name) as Debts?)?.add(to: &state)
  }

  /// Whether the next write under the data key will bring it to the present format.
  var isOfEarlierFormat: Bool { state.key.map { !$0.isSealed } ?? false }

  /// Throws unless a holder of `key`, which is the recorded one, wrote the state as it is.
  mutating func authenticate(under key: EncryptionKey) throws {
    guard let record = state.key, authenticatedUnder != key.id else { return }
    // The lookup key's wrap tells the formats apart, so nobody without the key can pass one off as the other.
    guard (try? record.keys(under: key)) != nil else { throw MigrationError.alteredState }
    guard try !record.isSealed || seal?.covers(records, under: key) == true else { throw MigrationError.alteredState }
    authenticatedUnder = key.id
  }

  /// Stores what differs, and returns what holds once the caller has committed its transaction.
  /// `key` is that of `changed`, if it is at hand.
  func writing(_ changed: State, under key: EncryptionKey?, to store: any StateStore) throws -> StoredState {
    if try !store.hasState() { try store.createState() }
    if key == nil && sealedState.key?.isSealed == true && changed.key != nil {
      return try writingDebts(of: changed, to: store)
    }

    var next = self
    next.state = changed
    if let key { try next.state.key?.markSealed(under: key) }
    next.sealedState = next.state
    next.format = next.isOfEarlierFormat ? format ?? Self.formatVersion : Self.formatVersion
    if let version = next.format, version != format { try next.put(Format(version: version), in: store) }
    try next.writeRecords(over: sealedState, to: store)
    if state != sealedState { try store.removeRecord(named: Debts.name, from: .meta) }

    next.seal = try key.map { try StateSeal(next.records, under: $0) }
    next.authenticatedUnder = key?.id
    if let new = next.seal, new != seal { try store.put(new) }
    if let seal, next.seal == nil { try store.remove(seal) }
    return next
  }

  /// An owner has no main key, and so can only add to the work that is left.
  private func writingDebts(of changed: State, to store: any StateStore) throws -> StoredState {
    guard let debts = Debts(from: sealedState, to: changed) else {
      throw MigrationError(
        .usage, "this would change what the operator has recorded, which takes the main key",
        hint:
          "have the operator `\(command: .run)` with this policy first, or give the main key too; nothing was changed")
    }
    var next = self
    next.state = changed
    if changed != state { try store.put(debts) }
    return next
  }

  private mutating func writeRecords(over old: State, to store: any StateStore) throws {
    try write([state.key].compactMap(\.self), over: [old.key].compactMap(\.self), to: store)
    try write(state.slots, over: old.slots, to: store)
    try write([state.ownerKeys].compactMap(\.self), over: [old.ownerKeys].compactMap(\.self), to: store)
    try write([state.unfinishedScrub].compactMap(\.self), over: [old.unfinishedScrub].compactMap(\.self), to: store)
    try write(state.tables, over: old.tables, to: store)
    try write(state.migrations, over: old.migrations, to: store)
  }

  private mutating func write<Value: Recorded & Equatable>(_ new: [Value], over old: [Value], to store: any StateStore)
    throws
  {
    var stored = Dictionary(old.map { ($0.recordName, $0) }) { first, _ in first }
    for value in new where stored.removeValue(forKey: value.recordName) != value { try put(value, in: store) }
    for value in stored.values {
      try store.remove(value)
      records.remove(value.recordName, from: Value.table)
    }
  }

  private mutating func put(_ value: some Recorded, in store: any StateStore) throws {
    let record = try value.record()
    try store.put(record)
    records.put(record)
  }

  private static func formatVersion(in stored: [StateRecord]) throws -> Int {
    guard let format: Format = try stored.meta(Format.name) else {
      throw MigrationError(.failed, "migrator's meta table has no format record", hint: "restore it from a backup")
    }
    guard format.version <= formatVersion else {
      throw MigrationError(
        .usage, "this database's state has format \(format.version), which a newer migrator wrote",
        hint: "upgrade migrator; this one reads format \(formatVersion)")
    }
    return format.version
  }

  private struct Format: Recorded {
    static let table = StateTable.meta
    static let name = "format"
    var recordName: String { Self.name }
    var version: Int
  }
}

extension MigrationError {
  static let alteredState = MigrationError(
    .failed, "migrator's state has been altered by someone who did not have the key; nothing was changed",
    hint: "restore its tables from a backup; or drop them, and `\(command: .run)` records the policy's fields again")
}
