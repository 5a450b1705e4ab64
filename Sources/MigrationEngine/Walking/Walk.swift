import FieldCrypto
import StoreAPI
import Synchronization

/// Decides what becomes of each row of a batch. Applying it to rows that it has already handled changes nothing,
/// which is why a batch can be repeated whenever its fate is in doubt.
package protocol RowTransform: AnyObject {
  func apply(to batch: RowBatch, tally: inout Tally) throws
}

/// A transform's way to its job's store, which is busy with another page while the transform works on this one.
package struct StoreTurn {
  /// Not to be used before `wait`, once the walk has begun.
  package let store: any Store
  /// Returns once the store has nothing under way. It stays so until the transform has finished its batch.
  package let wait: () throws -> Void

  package init(at store: any Store, wait: @escaping () throws -> Void = {}) {
    self.store = store
    self.wait = wait
  }
}

/// One pass of a transform over one table.
package struct Walk {
  package enum Mode {
    /// Checkpointed, paced and split among jobs.
    case resumable
    /// Paced, but it saves nothing: for commands that only read, and for short ranges.
    case transient
    /// As `transient`, behind a fence, and so held to a count.
    case fenced
    /// Inside a transaction that locks the table, where waiting would only keep others waiting.
    case locked
  }

  var phase: Phase
  var layout: TableLayout
  var mode = Mode.resumable

  /// For a walk that is one small part of a phase.
  var isSilent = false
  /// What vouches for its checkpoints, if anything has to.
  var vouchingKey: EncryptionKey?
  /// Each job gets a transform of its own.
  var makeTransform: (StoreTurn) throws -> any RowTransform

  package init(
    phase: Phase, layout: TableLayout, mode: Mode, isSilent: Bool = false,
    making: @escaping (StoreTurn) throws -> any RowTransform
  ) {
    self.phase = phase
    self.layout = layout
    self.mode = mode
    self.isSilent = isSilent
    makeTransform = making
  }

  var writes: Bool { layout.selection.columns.contains(where: \.isWritable) }
  var savesCheckpoints: Bool { mode == .resumable && !layout.selection.key.isImplicit }
}

/// What the jobs of one walk share.
final class WalkProgress: Sendable {
  private let state: Mutex<(done: Int, parts: [Checkpoint], failure: (any Error)?)>

  init(_ checkpoints: [Checkpoint]) {
    state = Mutex((checkpoints.reduce(0) { $0 + $1.tally.rows }, checkpoints.filter { !$0.isDone }, nil))
  }

  func nextPart() -> Checkpoint? { state.withLock { $0.parts.isEmpty ? nil : $0.parts.removeFirst() } }

  /// `report` runs under the lock, so that the counts in events never go backwards.
  func advance(by rows: Int, report: (_ done: Int) -> Void) {
    state.withLock {
      $0.done += rows
      report($0.done)
    }
  }

  /// The first error of any job, which ends them all.
  var failure: (any Error)? { state.withLock { $0.failure } }

  func fail(with error: any Error) { state.withLock { $0.failure = $0.failure ?? error } }
}
