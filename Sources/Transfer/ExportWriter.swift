import FieldCrypto
import MigrationEngine
import Wording

/// Streams an export's records. Nothing but the header reaches the sink in the clear.
final class ExportWriter {
  private let records: RecordWriter
  private let encoder = JSONEncoder()

  init(_ header: ExportFormat.Header, key: EncryptionKey, sink: @escaping ([UInt8]) throws -> Void) throws {
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    let lines = try ExportFormat.magic + encoder.encode(header) + [UInt8(ascii: "\n")]
    guard lines.count <= ExportFormat.longestHeader else {
      throw MigrationError(
        .failed, "the wrapped keys take more than the \(ExportFormat.longestHeader.byteSize) of an export's header",
        hint: "look for an oversized one with `\(command: .keysList)`, or in user_keys")
    }
    try sink(lines)
    records = RecordWriter(
      try SealingStream(
        key: ExportFormat.streamKey(from: key), associatedData: ExportFormat.associatedData(for: lines), sink: sink))
  }

  func write(_ mark: ExportFormat.Mark, _ record: some Encodable) throws {
    records.append(mark: mark.rawValue)
    records.append(sized: ArraySlice(try encoder.encode(record)))
    try records.flush()
  }

  func write(row: [Value?]) throws {
    records.append(mark: ExportFormat.Mark.row.rawValue)
    for value in row { records.append(value) }
    try records.flush()
  }

  func finish() throws { try records.finish() }
}
