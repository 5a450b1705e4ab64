import FieldCrypto
import MigrationPolicy

/// One command's hold on one database: its state, its catalog, its key and its limits.
package final class Session {
  package let store: any Store
  package let policy: Policy?
  package private(set) var state = State()
  package private(set) var catalog: Catalog
  /// Every warning so far, each once.
  package private(set) var warnings: [Finding] = []
  var options: Options
  let pacer: Pacer
  private(set) var walker: Walker
  /// The key that was given, or that a slot has yielded. `dataKey()` checks it.
  package var key: EncryptionKey?
  /// The passphrase that was given, or typed at the prompt.
  package internal(set) var passphrase: Passphrase?
  /// The id of the slot that yielded the key.
  package internal(set) var openedSlot: String?
  /// Set once a command is narrowed to one owner.
  package internal(set) var ownerAccess: OwnerAccess?
  let prompt: () throws -> Passphrase?
  /// This command's entry, which is stored with its first write.
  package var history: HistoryEntry?
  private(set) var hasWritten = false
  private let libraryKeys = LibraryKeys(environment: ProcessInfo.processInfo.environment)
  /// What is in the database; `state` is ahead of it by the renames in the policy.
  private(set) var ledger = Ledger()
  /// The key that a rotation or an import is about to make the database's.
  package var incomingKey: EncryptionKey?
  /// The slot that yielded the key, as it was and with its secret's word for that key. The next write stores it.
  var renewedSlot: (old: KeySlot, new: KeySlot)?

  package init(
    store: any Store, policy: Policy?, credential: Credential, options: Options, stop: StopRequest = StopRequest(),
    emit: @escaping @Sendable (Event) -> Void = { _ in }
  ) throws {
    self.store = store
    self.policy = policy
    (key, passphrase, prompt) = (credential.key, credential.passphrase, credential.prompt)
    self.options = options
    let pacer = Pacer(options: options, stop: stop, emit: emit)
    self.pacer = pacer
    walker = Walker(store: store, pacer: pacer, batchSize: 1)
    catalog = try Backoff.retrying(pacer, store.catalog)
  }

  var batchSize: Int { options.batchSize ?? policy?.batchSize ?? Policy.defaultBatchSize }

  /// Reads the state and the catalog anew.
  package func load(describesTables: Bool = true) throws {
    ledger = try Ledger(reading: store)
    try authenticateIfKeyIsAtHand()
    state = ledger.state
    if ledger.isOfEarlierFormat { state.fillInEarlierFormat() }
    walker = Walker(store: store, pacer: pacer, batchSize: batchSize)
    catalog = try store.catalog()
    guard describesTables else { return try state.followDroppedPlaintext(in: store) }
    let written = policy.map { $0.tables.map(\.name) + $0.reviewed.map(\.table) } ?? []
    let listed = written.compactMap { catalog.table(named: $0.value) }
    let hasOwners = state.ownerKeys != nil || policy?.tables.contains { $0.keyPer != nil } == true
    let keys = hasOwners ? [catalog.ownerKeysName(in: state)] : []
    try catalog.describe(listed + state.tables.map(\.name) + keys, using: store)
    state.followRenames(in: policy, catalog: catalog)
  }

  /// Describes a table again, after its schema has changed.
  @discardableResult
  package func refresh(_ name: TableName) throws -> TableCatalog {
    let table = try store.describe(name)
    catalog.tables[name] = table
    return table
  }

  func requirePolicy() throws -> Policy {
    guard let policy else { throw MigrationError(.usage, "there is no policy", hint: "name one with --policy") }
    return policy
  }

  /// The operator's key, once it is known to be this database's.
  package func dataKey() throws -> EncryptionKey {
    let key = try key ?? unlockWithPassphrase()
    if let recorded = state.key?.id, recorded != key.id {
      throw MigrationError(
        .usage, "wrong key: its id is \(key.id), and this database is encrypted under \(recorded)",
        hint: (state.key?.earlier.contains { $0.id == key.id } == true
          ? "a rotation has replaced it: give the new key" : "give that key with --key-file or MIGRATOR_KEY")
          + "; nothing was changed")
    }
    // Only a store of owners' rows alone can do without a key's record, and so without a seal.
    guard state.key != nil || state.tables.allSatisfy({ $0.hasOwners || $0.fields.isEmpty }) else {
      throw MigrationError.alteredState
    }
    try ledger.authenticate(under: key)
    return key
  }

  private func authenticateIfKeyIsAtHand() throws {
    if let key, key.id == ledger.state.key?.id { try ledger.authenticate(under: key) }
  }

  package func keyring() throws -> any Keyring {
    if ownerAccess?.hasMainKey == false { return EmptyKeyring() }
    let key = try dataKey()
    let own = try state.key?.keys(under: key) ?? KeySet(current: key)
    return addingLibraryKeys(to: own)
  }

  package func addingLibraryKeys(to keyring: any Keyring) -> any Keyring {
    LibraryKeyring(adding: libraryKeys, to: keyring, improvises: options.isDryRun)
  }

  package func newKeyRecord() throws -> KeyRecord { try KeyRecord(dataKey()) }

  func layout(_ fields: [ProtectedField], of table: ProtectedTable, for purpose: TableLayout.Purpose) throws
    -> TableLayout
  {
    var fields = fields
    for index in fields.indices where options.prefer == .ciphertext { fields[index].isSwitched = true }
    var layout = try TableLayout(fields, of: table, in: catalog.tables[table.name] ?? refresh(table.name), for: purpose)
    layout.narrow(toOwner: ownerAccess?.owner)
    return layout
  }

  /// The fields whose table and columns are there. The others are named in warnings.
  func presentFields(of table: ProtectedTable) -> [ProtectedField] {
    table.fields.filter { field in
      guard let absence = catalog.absence(of: field, in: table) else { return true }
      warn(absence)
      return false
    }
  }

  /// Stores a change of the state, if it is one.
  package func commit(_ change: (inout State) throws -> Void) throws {
    var changed = state
    try change(&changed)
    let isUpgrade = ledger.isOfEarlierFormat && key?.id == state.key?.id
    if changed != ledger.state || isUpgrade || renewedSlot != nil { try transaction { $0 = changed } }
  }

  /// Runs `body` and stores its change of the state in one durable transaction, trying again if a lock is refused.
  package func transaction(_ body: (inout State) throws -> Void) throws {
    try authenticateIfKeyIsAtHand()
    ledger = try Backoff.retrying(pacer) {
      try store.transaction {
        var changed = state
        try body(&changed)
        if let (old, new) = renewedSlot { changed.slots.replace([old], with: [new]) }
        let sealingKey = [key, incomingKey].compactMap(\.self).first { $0.id == changed.key?.id }
        let written = try ledger.writing(changed, under: sealingKey, to: store)
        history?.keyID = changed.key?.id ?? state.key?.id
        if let history, !hasWritten { try store.put(history) }
        return written
      }
    }
    state = ledger.state
    renewedSlot = nil
    hasWritten = true
  }

  /// A transaction that may rewrite a table or build an index.
  func schemaTransaction(_ body: (inout State) throws -> Void) throws {
    try store.withScratchSpace { try transaction(body) }
  }

  package func warn(_ finding: Finding) {
    if warnings.contains(finding) { return }
    warnings.append(finding)
    pacer.emit(.warning(finding))
  }

  package func phase<Result>(_ phase: Phase, _ body: () throws -> Result) throws -> Result {
    try pacer.checkStop()
    pacer.emit(.phaseStarted(phase))
    let start = pacer.elapsed
    let result = try body()
    pacer.emit(.phaseFinished(phase, seconds: pacer.elapsed - start))
    return result
  }

  /// Completes the history entry. A command that has changed nothing leaves none.
  func recordEnd(_ status: String, counts: OutcomeCounts = OutcomeCounts()) throws {
    guard var entry = history, hasWritten || pacer.batches > 0, try store.hasState() else { return }
    (entry.status, entry.counts, entry.keyID) = (status, counts, entry.keyID ?? state.key?.id)
    entry.failedAuthentications = counts.total(of: [.misplaced, .damaged, .foreign, .retiredKey])
    try Backoff.retrying(pacer) { try store.transaction { try store.put(entry) } }
  }
}
