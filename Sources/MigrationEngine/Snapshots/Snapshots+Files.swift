import StoreAPI
import Wording

// Where a snapshot's files are, and which of them this database may delete.
extension Snapshots {
  /// Returns whether a file was deleted. The files go first: a record of a file that is gone is harmless, and a file
  /// with no record is an orphan. So the record of one that has to stay is kept too.
  @discardableResult
  func discard(_ migration: Migration) throws -> Bool {
    let record = migration.snapshot
    let found = files(of: record)
    let isKept = [.ready, .pending].contains(record.status)
    // Also when none is found, so that a folder that this user cannot search is an error, and not taken for empty.
    if isKept || !found.isEmpty { try remove(record, wholeFrom: ownPlaces(of: record)) }
    let isLost = found.isEmpty && (record.status == .ready || (record.status == .pending && isOutOfReach(record)))
    if isLost {
      warnOfLeftover(
        places(of: record)[0], isOwn(record) ? "it is not there" : "it was taken of \(record.database)",
        remedy: "if it still exists and nothing needs it, delete it yourself")
    }
    let left = files(of: record)
    if left.isEmpty && (isKept || !found.isEmpty) {
      try ledger.commit { state in
        state.update(migration: migration.id) {
          ($0.snapshot.status, $0.snapshot.wasNotFound) = (.deleted, isLost ? true : nil)
        }
        state.dropUnneededKeys()
      }
    }
    return left != found
  }

  /// What has to be remembered of an interrupted attempt, whose record is about to be replaced.
  func leftovers(after record: SnapshotRecord) -> [String]? {
    guard isOutOfReach(record) else { return record.leftovers }
    return (record.leftovers ?? []) + ["\(record.directory)/\(name(of: record))"]
  }

  /// Whether it was begun, by another database or in a folder that has moved or is on another machine.
  package func isOutOfReach(_ record: SnapshotRecord) -> Bool {
    guard record.keyID != nil else { return false }
    return !FileManager.default.fileExists(atPath: record.directory) || (!isOwn(record) && !files(of: record).isEmpty)
  }

  /// Where the whole snapshot is.
  func path(of record: SnapshotRecord) -> String? { places(of: record).first(where: FileManager.default.fileExists) }

  /// Every file that holds some of its values, whatever the record says.
  package func files(of record: SnapshotRecord) -> [String] {
    places(of: record).flatMap(SnapshotFile.names).filter(FileManager.default.fileExists)
  }

  /// How to have it deleted.
  package func remedy(for record: SnapshotRecord) -> Advice {
    if !isOwn(record), let path = path(of: record) {
      return "it was taken of \(record.database): finalize that first; or, if this is that database, delete \(path)"
    }
    guard let folder = namedDirectory?.shellWord else { return "`\(command: .finalize, .yes)` deletes it" }
    return "`\(command: .finalize, .yes, .snapshotDir(folder))` deletes it"
  }

  /// An unfinished file serves nobody, so it goes whichever database began it.
  func remove(_ record: SnapshotRecord, wholeFrom own: [String]) throws {
    for path in own { try SnapshotFile.remove(path) }
    guard !isDryRun else { return }
    for path in places(of: record) { try SnapshotFile.removeUnfinished(path) }
    guard let path = path(of: record) else { return }
    warnOfLeftover(
      path, "it was taken of \(record.database)",
      remedy: "if that is this database, or needs it no more, delete the file yourself")
  }

  private func warnOfLeftover(_ path: String, _ cause: String, remedy: Advice) {
    reporter.warn(Finding(.snapshotMissing, "the snapshot \(path) was not deleted: \(cause)", remedy: remedy))
  }

  /// A copy of a database has the original's records, as does a dry run.
  func isOwn(_ record: SnapshotRecord) -> Bool {
    record.database == tables.catalog.identity && (!isDryRun || record.directory == directory)
  }

  /// Where a whole file may be deleted: for another database's, a folder that was named or that has moved with it.
  private func ownPlaces(of record: SnapshotRecord) -> [String] {
    if isOwn(record) { return places(of: record) }
    let folders = Set([directory, record.directory].map { URL(filePath: $0).resolvingSymlinksInPath().path })
    let hasMoved = !tables.catalog.sharesSnapshotDirectory && folders.count > 1
    return namedDirectory != nil || hasMoved ? ["\(directory)/\(name(of: record))"] : []
  }

  /// It comes from the database, so only its last component is trusted.
  private func name(of record: SnapshotRecord) -> String { URL(filePath: record.file).lastPathComponent }

  package func places(of record: SnapshotRecord) -> [String] {
    let file = name(of: record)
    let recorded = [record.directory, directory]
    return (namedDirectory == nil ? recorded : recorded.reversed()).uniqued().map { "\($0)/\(file)" }
  }
}
