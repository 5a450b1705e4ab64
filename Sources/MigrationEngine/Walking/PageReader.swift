import Dispatch
import StoreAPI

/// Reads pages into two batches by turns, so that a walk that writes nothing can read one while it examines the other.
final class PageReader {
  private(set) var batch: RowBatch
  private var spare: RowBatch
  private var pageInSpare: Page?
  private let rows: any RowAccess
  private let reading = DispatchGroup()
  private let helper = DispatchQueue(label: "migrator.examine")

  init(_ rows: any RowAccess, selection: RowSelection) {
    self.rows = rows
    batch = RowBatch(for: selection)
    spare = RowBatch(for: selection)
  }

  func read(_ page: Page) throws {
    defer { pageInSpare = nil }
    if page == pageInSpare { swap(&batch, &spare) } else { try rows.read(page, into: batch) }
  }

  /// Returns once no page is being read ahead.
  func awaitReading() { reading.wait() }

  /// `examine` runs on another thread, and must leave the store alone until `awaitReading`.
  func readAhead(_ page: Page, while examine: () throws -> Void) throws {
    try withoutActuallyEscaping(examine) { examine in
      nonisolated(unsafe) var task: (() throws -> Void)? = examine
      nonisolated(unsafe) var outcome = Result<Void, any Error>.success(())
      let done = DispatchSemaphore(value: 0)
      reading.enter()
      helper.async {
        outcome = Result { try task?() }
        // The closure may not outlive this call.
        task = nil
        done.signal()
      }
      let read = Result { try rows.read(page, into: spare) }
      reading.leave()
      done.wait()
      try outcome.get()
      try read.get()
    }
    pageInSpare = page
  }
}
