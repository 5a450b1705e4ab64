import StoreAPI
import Wording

/// Claims the database for a command, loads what the command goes by, and tries again after a lost connection.
package struct Runner {
  let ledger: Ledger
  let tables: Tables
  let reporter: Reporter

  private var store: any Store { tables.store }
  private var pacer: Pacer { reporter.pacer }

  /// Runs a command that writes, as the database's only runner.
  package func perform(_ command: String, _ body: () throws -> Summary) throws -> Summary {
    try ledger.beginEntry(for: command)
    do {
      return try attempting(claims: true) {
        // A role that cannot see the lag is refused before anything is written.
        if pacer.limits.maxLag != nil { _ = try store.replicationLag() }
        let summary = try body()
        try ledger.endEntry(as: summary.status, counts: summary.counts)
        return summary
      }
    } catch let stop as Stop {
      tables.walker.saveProgress()
      try? ledger.endEntry(as: .stopped)
      return Summary(
        .stopped, stop.message, hint: "to resume, repeat the same `\(command)` command, with \(Advice.sameOptions)")
    } catch {
      if let error = error as? StoreError, error.kind == .tooLong {
        try? ledger.endEntry(as: .stopped)
        return Summary(.stopped, error.message, hint: error.hint)
      }
      try? ledger.endEntry(as: .failed)
      guard ledger.hasChangedDatabase, let error = error as? StoreError else { throw error }
      throw MigrationError(.failed, error.message, hint: error.hint)
    }
  }

  /// Loads the state and runs `body`, again from the start after a lost connection. Every command goes on from what
  /// the database has recorded, so it does not matter whether the last commit arrived.
  package func attempting<Result>(claims: Bool = false, describesTables: Bool = true, _ body: () throws -> Result)
    throws -> Result
  {
    var backoff = Backoff(pacer)
    var isConnected = true
    while true {
      let batches = pacer.batches
      let start = pacer.elapsed
      do {
        if !isConnected { try store.reconnect() }
        if claims, try !store.claimRunner() { throw isConnected ? otherRunner : staleClaim }
        isConnected = true
        try load(describesTables: describesTables)
        return try body()
      } catch let error as StoreError where error.isTransient {
        let hasAdvanced = pacer.batches > batches || pacer.elapsed - start > pacer.limits.maxWait
        if isConnected && hasAdvanced { backoff.reset() }
        isConnected = isConnected && error.kind != .connectionLost
        try backoff.wait(after: error)
      }
    }
  }

  /// Reads the state and the catalog anew.
  func load(describesTables: Bool = true) throws {
    try ledger.load()
    try tables.load(describing: describesTables)
  }

  private var otherRunner: any Error {
    MigrationError(
      .failed, "another migrator is already running on \(tables.catalog.label)",
      hint: "wait for it to end; `\(command: .status)` shows how far it is", reason: .inUse)
  }

  /// The server may not have noticed yet that our own earlier connection is dead.
  private var staleClaim: any Error { StoreError(.connectionLost, "another connection holds the runner's lock") }
}
