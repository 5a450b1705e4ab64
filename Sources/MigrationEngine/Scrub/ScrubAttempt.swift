import StoreAPI
import Wording

/// One scrub. The tables need it from before its first step until it is known to be complete.
struct ScrubAttempt {
  let ledger: Ledger
  let store: any ScrubStore
  let reporter: Reporter
  let tables: [ProtectedTable]
  /// The table of the owners' keys, if it is to be scrubbed too.
  let ownerKeys: TableName?

  /// `counts` are what the command has done so far. Returns what could not be cleaned.
  func scrub(lockLimit: Double?, after counts: OutcomeCounts) throws -> [ScrubResult.Shortfall] {
    let request = ScrubRequest(targets: targets, lockLimit: lockLimit, mark: try mark(counts))
    let result = try reporter.phase(.scrub) {
      if request.targets.isEmpty { return ScrubResult() }
      try record(ScrubResult(shortfalls: [.init(Self.interruption)]))
      return try attempt(request)
    }
    try record(result)
    return result.shortfalls
  }

  private static let longestPause = 10.0
  private static let interruption = Finding(
    .scrubIncomplete, "the scrub has begun, and not ended", remedy: "repeat the command")

  private var targets: [ScrubRequest.Target] {
    let protected = tables.map { table in
      // Plaintext that is still in use beside its twin is no old value.
      let replaced = table.fields.filter { $0.twin == nil || $0.plaintext != .kept }
      return ScrubRequest.Target(table: table.name, columns: replaced.flatMap { [$0.column, $0.storedColumn] })
    }
    let keys = ownerKeys.map { [ScrubRequest.Target(table: $0, columns: OwnerKeyColumns.all)] } ?? []
    return protected.filter { !$0.columns.isEmpty } + keys
  }

  private func attempt(_ request: ScrubRequest) throws -> ScrubResult {
    var backoff = Backoff(reporter.pacer)
    var lastWait = 0.0
    do {
      return try store.scrub(request) { reason in
        // Patience is for one obstacle, and a long rewrite may lie between two.
        if reporter.pacer.elapsed - lastWait > Self.longestPause { backoff.reset() }
        defer { lastWait = reporter.pacer.elapsed }
        do {
          try backoff.wait(after: StoreError(.busy, reason))
        } catch is MigrationError {
          throw StoreError(.other, reason, hint: "wait until that has ended, or allow more with \(option: .maxWait)")
        }
      }
    } catch let error as StoreError where !error.isTransient {
      let finding = Finding(.scrubIncomplete, error.message, remedy: error.hint ?? "remove the cause")
      return ScrubResult(shortfalls: [.init(finding)])
    }
  }

  private func record(_ result: ScrubResult) throws {
    func messages(about name: TableName) -> [String] {
      result.shortfalls.filter { $0.table == nil || $0.table == name }.map(\.finding.message)
    }
    let now = Date().timestamp
    try ledger.transaction { state in
      for table in tables { state.recordScrub(of: table.id, shortfalls: messages(about: table.name), at: now) }
      if let ownerKeys, messages(about: ownerKeys).isEmpty {
        state.ownerKeys?.needsScrub = false
        state.ownerKeys?.erasing = nil
      }
      if let mark = result.mark, let command = ledger.entry?.command, !result.shortfalls.isEmpty {
        let length = try ledger.countEarlierEntries() + 1
        state.unfinishedScrub = UnfinishedScrub(command: command, historyLength: length, targets: targets, mark: mark)
      } else {
        state.unfinishedScrub = nil
      }
    }
  }

  /// A mark holds only for a repetition of the command that left it, with no value or key replaced in between.
  private func mark(_ counts: OutcomeCounts) throws -> ScrubMark? {
    guard let history = ledger.entry, history.notes.isEmpty,
      counts.total(of: [Action.encrypted, .emptied, .rotated, .rewrapped].map(Outcome.action)) == 0,
      let earlier = ledger.state.unfinishedScrub
    else { return nil }
    guard earlier.command == history.command, Set(targets).isSubset(of: earlier.targets),
      try earlier.historyLength == ledger.countEarlierEntries()
    else { return nil }
    return earlier.mark
  }

}
