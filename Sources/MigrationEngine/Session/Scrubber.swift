/// One scrub: it is owed from before its first step until it is known to be complete.
struct Scrubber {
  let session: Session
  let tables: [ProtectedTable]
  /// The table of the owners' keys, if it is to be scrubbed too.
  let ownerKeys: TableName?

  /// `counts` are what the command has done so far. Returns what could not be cleaned.
  func scrub(after counts: OutcomeCounts) throws -> [ScrubResult.Shortfall] {
    let request = ScrubRequest(targets: targets, lockLimit: session.options.scrubLockLimit, mark: try mark(counts))
    let result = try session.phase(.scrub) {
      if request.targets.isEmpty { return ScrubResult() }
      try record(ScrubResult(shortfalls: [.init(Self.interruption)]))
      return try attempt(request)
    }
    try record(result)
    return result.shortfalls
  }

  private static let interruption = Finding(
    .scrubIncomplete, "the scrub has begun, and not ended", remedy: "repeat the command")

  private var targets: [ScrubRequest.Target] {
    let protected = tables.map { table in
      // Plaintext that is still in use beside its twin is no old value.
      let replaced = table.fields.filter { $0.twin == nil || $0.plaintext != .kept }
      return ScrubRequest.Target(table: table.name, columns: replaced.flatMap { [$0.column, $0.storedColumn] })
    }
    let keys = ownerKeys.map { [ScrubRequest.Target(table: $0, columns: OwnerKeyTable.columns)] } ?? []
    return protected.filter { !$0.columns.isEmpty } + keys
  }

  private func attempt(_ request: ScrubRequest) throws -> ScrubResult {
    var backoff = Backoff(session.pacer)
    do {
      return try session.store.scrub(request) { reason in
        do {
          try backoff.wait(after: StoreError(.busy, reason))
        } catch is MigrationError {
          throw StoreError(.other, reason, hint: "wait until that has ended, or allow more with --max-wait")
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
    try session.transaction { state in
      for table in tables {
        let shortfalls = messages(about: table.name)
        state.update(table: table.id) {
          $0.scrub = ProtectedTable.Scrub(time: now, shortfalls: shortfalls)
          if shortfalls.isEmpty { $0.owed.remove(.scrub) } else { $0.owed.insert(.scrub) }
        }
      }
      if let ownerKeys, messages(about: ownerKeys).isEmpty {
        state.ownerKeys?.owesScrub = false
        state.ownerKeys?.erasing = nil
      }
      if let mark = result.mark, let command = session.history?.command, !result.shortfalls.isEmpty {
        let length = try earlierCommands() + 1
        state.unfinishedScrub = UnfinishedScrub(command: command, historyLength: length, targets: targets, mark: mark)
      } else {
        state.unfinishedScrub = nil
      }
    }
  }

  /// A mark holds only for a repetition of the command that left it, with no value or key replaced in between.
  private func mark(_ counts: OutcomeCounts) throws -> ScrubMark? {
    guard let history = session.history, history.notes.isEmpty,
      counts.total(of: [.encrypted, .emptied, .rotated, .rewrapped]) == 0,
      let earlier = session.state.unfinishedScrub
    else { return nil }
    guard earlier.command == history.command, Set(targets).isSubset(of: earlier.targets),
      try earlier.historyLength == earlierCommands()
    else { return nil }
    return earlier.mark
  }

  private func earlierCommands() throws -> Int {
    try session.store.records(in: .history).count { $0.name != session.history?.recordName }
  }
}

extension Options {
  /// `--scrub` lifts the limit.
  var scrubLockLimit: Double? { scrubs == true ? nil : maxLock }
}
