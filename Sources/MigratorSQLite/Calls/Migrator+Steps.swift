import FieldCrypto
import MigrationEngine

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

// The rest of a store's life. Each call throws a `MigratorError`, or a `CancellationError` if its task was cancelled.
extension Migrator {
  /// Makes the run's changes of the schema, and encrypts nothing.
  @discardableResult
  public func prepare() async throws -> Summary {
    try await finish(.writing) { try Run(Run.Options(), in: $0).prepareOnly() }
  }

  /// Does a part of a run, as while the device is idle. Returns true once nothing is left.
  public func advance(by budget: Budget, _ options: RunOptions = RunOptions()) async throws -> Bool {
    let (deadline, isSpent) = (budget.time.map { ContinuousClock.now + $0 }, "the budget")
    return try await cancellable {
      let (summary, warnings) = try await perform { [location, owner] setup in
        var setup = setup
        setup.limits.maxBatches = budget.batches.map { Limits.Cap($0, named: isSpent) }
        // Only where progress is kept, so that every call makes some.
        setup.emit = { [stop = setup.stop] event in
          switch event {
          case .batch: break
          case .progress(let rows) where rows.phase == .validate && owner == nil:
            guard rows.isCheckpointed, rows.rowsDone < rows.rowsTotal else { return }
          default: return
          }
          if let deadline, ContinuousClock.now >= deadline { stop.request(because: "\(isSpent) was reached") }
        }
        return try location.open(for: .writing, setup) { database in
          let run = Run(options.forEngine(owner: owner), in: database)
          return (try (options.sweeps ? nil : run.summaryIfDone()) ?? run.perform(), database.reporter.warnings)
        }
      }
      if summary.status == .stopped && summary.message.contains(isSpent) { return false }
      _ = try Summary(summary, warnings: warnings)
      return true
    }
  }

  /// Encrypts one row now, as when the application has read it as plaintext. `prepare` or a run must have begun.
  ///
  /// - Parameters:
  ///   - row: The values of the row's key, in order.
  ///   - table: Its table.
  /// - Returns: False if another call is at work on the store: try again later, or leave the row to the next sweep.
  /// - Throws: If there is no such row, or it has a value that cannot be encrypted or opened.
  @discardableResult
  public func seal(row: [any Encodable & Sendable], in table: String) async throws -> Bool {
    let key = try row.map { try Plaintext.value(of: $0, in: location.path == nil ? .postgres : .sqlite, for: table) }
    return try await cancellable {
      do throws(MigratorError) {
        _ = try await perform(.writing) { [owner] in try WriteBack(owner: owner, in: $0).seal(key, in: table) }
        return true
      } catch {
        if error.reason == .inUse { return false }
        throw error
      }
    }
  }

  /// Verifies, empties the plaintext beside each twin, scrubs, and deletes the snapshots. With an owner, it does so for their rows alone.
  @discardableResult
  public func finalize(
    prefer: Side? = nil, dropsColumns: Bool = false, isolation: isolated (any Actor)? = #isolation,
    progress: (AsyncStream<Progress>) async -> Void = { _ in }
  ) async throws -> Summary {
    try await finish(.writing, progress: progress) { [owner] database in
      var options = Finalize.Options()
      options.owner = owner
      options.prefer = prefer?.side
      options.dropsColumns = dropsColumns
      return try Finalize(options, in: database).perform()
    }
  }

  /// Moves every value to a new key. Store that key first: if the call is stopped, the same one goes on.
  @discardableResult
  public func rotate(
    to key: EncryptionKey, isolation: isolated (any Actor)? = #isolation,
    progress: (AsyncStream<Progress>) async -> Void = { _ in }
  ) async throws -> Summary {
    try await finish(.writing, progress: progress) { try Rotation(to: key, Rotation.Options(), in: $0).perform() }
  }
}
