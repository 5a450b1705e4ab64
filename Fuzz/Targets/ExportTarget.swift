import FieldCrypto
import MigrationEngine

@testable import Transfer

/// Reads an export to its end. An even first byte makes the rest a whole file, and an odd one the stream's plaintext,
/// which mutated ciphertext would never reach.
struct ExportTarget: FuzzTarget {
  let key: EncryptionKey

  func seeds() throws -> [[UInt8]] {
    let table = """
      {"rows":1,"columns":[{"name":"id","type":"text","encoding":"text"}],\
      "record":{"id":1,"name":{"name":"t"},"key":["id"],"isGuarded":false,"fields":[],"edits":[],"owed":[]}}
      """
    let records =
      Self.record("M", #"{"engine":"sqlite","time":"","tables":[\#(table)]}"#) + Self.record("T", #"{"table":0}"#)
      + Array("R".utf8) + Self.record("\u{1}", "text") + Self.record("E", #"{"id":"\#(key.id)","time":""}"#)
    return [try [0] + file(holding: records), [1] + records]
  }

  func test(_ input: [UInt8]) throws {
    guard let layer = input.first else { return }
    var rest = try layer % 2 == 0 ? input.dropFirst() : file(holding: Array(input.dropFirst()))[...]
    func read(_ count: Int) -> [UInt8] {
      defer { rest = rest.dropFirst(count) }
      return Array(rest.prefix(count))
    }
    do {
      let reader = try ExportReader("file", from: read) { _ in key }
      while let item = try reader.next() {
        if case .row(let cells, let table) = item {
          precondition(cells.count == reader.manifest.tables[table].columns.count)
        }
      }
      precondition(rest.isEmpty, "the export was accepted with bytes unread")
    } catch is MigrationError {}
  }

  private func file(holding records: [UInt8]) throws -> [UInt8] {
    var bytes = ExportFormat.magic + #"{"kid":"\#(key.id)"}\#n"#.utf8
    let stream = try SealingStream(
      key: ExportFormat.streamKey(from: key), associatedData: ExportFormat.associatedData(for: bytes)
    ) { bytes += $0 }
    try stream.write(records[...])
    try stream.finish()
    return bytes
  }

  private static func record(_ mark: String, _ text: String) -> [UInt8] {
    Array(mark.utf8) + withUnsafeBytes(of: UInt32(text.utf8.count).bigEndian, Array.init) + text.utf8
  }
}
