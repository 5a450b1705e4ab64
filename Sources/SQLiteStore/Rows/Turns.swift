#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Leaves the database free between batches. SQLite keeps no queue for its lock: those who wait for it poll, and get
/// in only as often as they find it free.
final class Turns {
  private static let memoryOfWriters = Duration.seconds(5)
  private static let longestPause = Duration.milliseconds(100)

  private(set) var dataVersion: Int?
  private var writerSeenAt: ContinuousClock.Instant?
  private var lockedAt = ContinuousClock.now
  private var freeUntil = ContinuousClock.now

  /// SQLite changes this number whenever another connection has committed.
  func note(dataVersion version: Int) {
    if let dataVersion, dataVersion != version { writerSeenAt = .now }
    dataVersion = version
  }

  var hasWriters: Bool { writerSeenAt.map { .now - $0 < Self.memoryOfWriters } ?? false }

  /// Starting the WAL over waits for the disk, and with random keys a few batches fill the default 1,000 pages. Beside
  /// other writers it is kept shorter, since that wait may fall to one of their commits.
  var pagesPerCheckpoint: Int32 { hasWriters ? 4000 : 12_000 }

  func didLock() { lockedAt = .now }

  /// Other writers get as much time as we took, and a first one has to find the lock free to be noticed. Outside WAL
  /// mode a commit shuts out readers too, and they leave no trace, so more time is left for them in any case.
  func didUnlock(blockedReaders: Bool) {
    let now = ContinuousClock.now
    let quietShare = blockedReaders ? 0.25 : 0.125
    let share = hasWriters ? 1 : quietShare
    freeUntil = now + min((now - lockedAt) * share, Self.longestPause)
  }

  func waitForOthers() {
    let pause = freeUntil - .now
    if pause > .zero { usleep(UInt32(pause / .microseconds(1))) }
  }
}
