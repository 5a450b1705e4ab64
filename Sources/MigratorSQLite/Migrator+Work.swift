import Dispatch
import FieldCrypto
import MigrationEngine
import StoreAPI

extension Migrator {
  /// Runs `body` beside `observe`. It never returns before the connection is closed, even when cancelled, so the
  /// caller may then use the database at once.
  func perform<Value: Sendable>(
    _ access: StoreAccess, isolation: isolated (any Actor)? = #isolation,
    progress observe: (AsyncStream<Progress>) async -> Void = { _ in },
    _ body: @escaping @Sendable (OpenDatabase) throws -> Value
  ) async throws(MigratorError) -> Value {
    try await perform(progress: observe) { [location] in try location.open(for: access, $0, body) }
  }

  /// For the calls that throw `CancellationError`, and that end in a summary.
  func finish(
    _ access: StoreAccess, isolation: isolated (any Actor)? = #isolation,
    progress: (AsyncStream<Progress>) async -> Void = { _ in },
    _ body: @escaping @Sendable (OpenDatabase) throws -> MigrationEngine.Summary
  ) async throws -> Summary {
    try await cancellable {
      let (summary, warnings) = try await perform(access, progress: progress) { (try body($0), $0.reporter.warnings) }
      return try Summary(summary, warnings: warnings)
    }
  }

  func cancellable<Value>(isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Value) async throws
    -> Value
  {
    do {
      return try await body()
    } catch let error as MigratorError where error.kind == .stopped && Task.isCancelled {
      throw CancellationError()
    }
  }

  func perform<Value: Sendable>(
    isolation: isolated (any Actor)? = #isolation, progress observe: (AsyncStream<Progress>) async -> Void = { _ in },
    _ body: @escaping @Sendable (Setup) throws -> Value
  ) async throws(MigratorError) -> Value {
    if Task.isCancelled { throw .cancelled }
    // A later element says all that an earlier one did, so a slow observer costs neither time nor memory.
    let (updates, feed) = AsyncStream.makeStream(of: Progress.self, bufferingPolicy: .bufferingNewest(1))
    async let result = work(feeding: feed, body)
    await observe(updates)
    switch await result {
    case .success(let value): return value
    case .failure(let error): throw MigratorError(error)
    }
  }

  private func work<Value: Sendable>(
    feeding feed: AsyncStream<Progress>.Continuation, _ body: @escaping @Sendable (Setup) throws -> Value
  ) async -> Result<Value, MigrationError> {
    defer { feed.finish() }
    // Each call has a request of its own, since one that was made cannot be taken back.
    let stop = StopRequest()
    var setup = setup
    setup.stop = stop
    setup.emit = { [emit = setup.emit] event in
      emit(event)
      if let progress = Progress(event) { feed.yield(progress) }
    }
    return await withTaskCancellationHandler {
      await withCheckedContinuation { [setup] continuation in
        // The engine blocks on locks, disks and sockets. A serial queue gets a thread even when the pool has none.
        DispatchQueue(label: "migrator").async {
          continuation.resume(
            returning: Result { try body(setup) }.mapError(MigrationError.init))
        }
      }
    } onCancel: {
      stop.request(because: MigratorError.cancellationReason)
    }
  }
}
