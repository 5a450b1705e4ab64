import FieldCrypto
import StoreAPI

/// The only reader and writer of a database's state, but for the checkpoints, which a walk commits with its batches.
package final class Ledger {
  /// What is stored, with the renames that the policy gives.
  package private(set) var state = State()
  /// The key that the operator has given, which need not be the database's.
  var givenKey: EncryptionKey?
  /// The key that a rotation or an import is about to make the database's.
  package var incomingKey: EncryptionKey?
  /// A slot as it was, and with its secret's word for the present key. The next write stores it.
  var renewedSlot: (old: KeySlot, new: KeySlot)?

  private(set) var stored = StoredState()
  /// This command's entry in the history, which is stored with its first write.
  private(set) var entry: HistoryEntry?
  package internal(set) var remarks: [HistoryEntry] = []
  private var hasWritten = false
  private let store: any Store
  private let pacer: Pacer

  init(in store: any Store, reporter: Reporter) {
    self.store = store
    pacer = reporter.pacer
  }

  func load() throws {
    stored = try StoredState(reading: store)
    try authenticateIfKeyIsAtHand()
    state = stored.state
    if stored.isOfEarlierFormat { state.fillInEarlierFormat() }
  }

  /// Takes in what the schema shows has changed. The next write stores it.
  func follow(_ change: (inout State) throws -> Void) rethrows { try change(&state) }

  /// Whether a write would store nothing new.
  var isStoredAsItIs: Bool { state == stored.state && !stored.isOfEarlierFormat }

  func authenticate(under key: EncryptionKey) throws { try stored.authenticate(under: key) }

  /// Stores a change of the state, if it is one.
  package func commit(_ change: (inout State) throws -> Void) throws {
    var changed = state
    try change(&changed)
    let isUpgrade = stored.isOfEarlierFormat && givenKey?.id == state.key?.id
    if changed != stored.state || isUpgrade || renewedSlot != nil { try transaction { $0 = changed } }
  }

  /// Runs `body` and stores its change of the state in one durable transaction, trying again if a lock is refused.
  package func transaction(_ body: (inout State) throws -> Void) throws {
    try authenticateIfKeyIsAtHand()
    stored = try Backoff.retrying(pacer) {
      try store.transaction {
        var changed = state
        try body(&changed)
        if let (old, new) = renewedSlot { changed.slots.replace([old], with: [new]) }
        let sealingKey = [givenKey, incomingKey].compactMap(\.self).first { $0.id == changed.key?.id }
        let written = try stored.writing(changed, under: sealingKey, to: store)
        entry?.keyID = changed.key?.id ?? state.key?.id
        if let entry, !hasWritten { try store.put(entry) }
        return written
      }
    }
    state = stored.state
    renewedSlot = nil
    hasWritten = true
  }

  /// A transaction that may rewrite a table or build an index.
  func schemaTransaction(_ body: (inout State) throws -> Void) throws {
    try store.withScratchSpace { try transaction(body) }
  }

  /// Makes the state's tables ahead of the first write. The caller holds the transaction.
  package func createIfMissing() throws {
    if try !store.hasState() { try store.createState() }
  }

  /// Removes the state's tables.
  func purge() throws {
    try Backoff.retrying(pacer) { try store.transaction(store.dropState) }
  }

  /// The records that are too many to be part of `state`, such as the history and the erasures.
  package func all<Record: Recorded>(_ type: Record.Type) throws -> [Record] {
    try store.hasState() ? store.all(type) : []
  }

  /// The caller holds the transaction.
  package func add(_ erasure: Erasure) throws { try store.put(erasure) }

  private func authenticateIfKeyIsAtHand() throws {
    if let givenKey, givenKey.id == stored.state.key?.id { try stored.authenticate(under: givenKey) }
  }
}

// The command's entry in the history.
extension Ledger {
  var hasChangedDatabase: Bool { hasWritten || pacer.batches > 0 }

  package var notes: [String] {
    get { entry?.notes ?? [] }
    set { entry?.notes = newValue }
  }

  func beginEntry(for command: String) throws { entry = try HistoryEntry(command: command) }

  /// A command that has changed nothing leaves none.
  func endEntry(as status: Summary.Status, counts: OutcomeCounts = OutcomeCounts()) throws {
    guard var entry, hasChangedDatabase, try store.hasState() else { return }
    entry.status = status.rawValue
    entry.counts = counts
    entry.keyID = entry.keyID ?? state.key?.id
    entry.failedAuthentications = counts.total(of: [.misplaced, .damaged, .foreign, .retiredKey])
    try Backoff.retrying(pacer) { try store.transaction { try store.put(entry) } }
  }

  /// After a lost connection, this tells whether the command's first commit arrived.
  package func hasStoredEntry() throws -> Bool {
    guard let entry, try store.hasState() else { return false }
    return try store.hasRecord(named: entry.recordName, in: .history)
  }

  func countEarlierEntries() throws -> Int {
    try store.records(in: .history).count { $0.name != entry?.recordName }
  }
}
