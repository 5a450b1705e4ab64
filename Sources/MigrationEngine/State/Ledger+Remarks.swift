import StoreAPI

// The history also has what only read, or was refused: a key that was printed, a value that was opened, a wrong passphrase, a
// verification that failed. Such a command cannot write, so its entries are stored after it, by another connection.
extension Ledger {
  package func remark(
    on command: String, status: String = Summary.Status.done.rawValue, counts: OutcomeCounts = OutcomeCounts(),
    _ note: String
  ) {
    guard var entry = try? HistoryEntry(command: command) else { return }
    entry.status = status
    entry.keyID = state.key?.id
    entry.counts = counts
    entry.failedAuthentications = counts.total(of: [.misplaced, .damaged, .foreign, .retiredKey])
    entry.notes = [note]
    remarks.append(entry)
  }

  package func remark(onRefusal error: any Error) {
    guard (error as? MigrationError)?.reason == .wrongPassphrase else { return }
    remark(on: entry?.command ?? "unlock", status: "refused", "a wrong passphrase or recovery code was given")
  }
}

extension [HistoryEntry] {
  /// A replica, a file that is read-only and a role that may only read keep none, and the command stands all the same.
  package func store(in open: () throws -> any Store) {
    guard !isEmpty, let store = try? open() else { return }
    defer { store.close() }
    try? store.transaction { for entry in try store.hasState() ? self : [] { try store.put(entry) } }
  }
}
