import FieldCrypto
import Wording

// Snapshots that no record of this database names: a copy's, or those of a state that was purged or restored.
extension Snapshots {
  private struct Header: Decodable {
    var id: String
    var kid: KeyID
  }

  private static let longestHeader = 128
  private static let folderSuffix = ".snapshots"

  /// The paths of those that our key opens, and that may hold one of these fields. Only nearby folders are searched.
  package func unrecorded(holding contexts: Set<String>) throws -> [String] {
    let records = ledger.state.migrations.map(\.snapshot)
    let recorded = Set(records.flatMap(files).map(Self.resolved))
    let folders = ([directory] + records.map(\.directory)).flatMap(Self.withNeighbours)
    let paths = folders.flatMap(Self.contents).filter { $0.hasSuffix(".snapshot") || $0.hasSuffix(".snapshot.partial") }
    return try paths.map(Self.resolved).uniqued().filter { try !recorded.contains($0) && mayHold(contexts, at: $0) }
  }

  private func mayHold(_ contexts: Set<String>, at path: String) throws -> Bool {
    guard let record = Self.record(in: path),
      let key = try vault.keyring().key(for: .snapshots, id: record.keyID, owner: nil)
    else { return false }
    do {
      let reader = try SnapshotReader(record, key: key, source: OpenFile(reading: path).read)
      while let item = try reader.next() {
        if case .section(let section) = item, !contexts.isDisjoint(with: section.fields) { return true }
      }
      return false
    } catch is SnapshotFault {
      // What follows the fault may still be opened by somebody who tries.
      return true
    }
  }

  /// As much of a record as a file's clear lines give.
  private static func record(in path: String) -> SnapshotRecord? {
    guard let start = try? OpenFile(reading: path).read(upTo: longestHeader) else { return nil }
    let lines = start.split(separator: UInt8(ascii: "\n"))
    guard lines.count >= 2, let header = try? JSONDecoder().decode(Header.self, from: Data(lines[1])) else {
      return nil
    }
    var record = SnapshotRecord(id: header.id, database: "", directory: "", file: "", keyID: header.kid)
    record.version = lines[0].last.map { Int($0) - Int(UInt8(ascii: "0")) }
    return record
  }

  /// A copy of a SQLite file keeps its snapshots in a folder of its own, beside the original's.
  private static func withNeighbours(_ folder: String) -> [String] {
    guard folder.hasSuffix(folderSuffix) else { return [folder] }
    return contents(of: URL(filePath: folder).deletingLastPathComponent().path).filter { $0.hasSuffix(folderSuffix) }
  }

  private static func contents(of folder: String) -> [String] {
    ((try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []).sorted().map { "\(folder)/\($0)" }
  }

  private static func resolved(_ path: String) -> String { URL(filePath: path).resolvingSymlinksInPath().path }
}
