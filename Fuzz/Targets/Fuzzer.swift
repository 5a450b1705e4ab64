import CFuzzer
import FieldCrypto
import Foundation

/// A reader of untrusted bytes, and what must hold whatever they are.
protocol FuzzTarget {
  func seeds() throws -> [[UInt8]]

  /// Throws only on a fault of the reader: refusing the input is a success.
  func test(_ input: [UInt8]) throws
}

/// Usage: Fuzzer CORPUS [libFuzzer's flags], or Fuzzer FILE to replay one input. FUZZ_TARGET names the target.
@main
enum Fuzzer {
  /// Set once, before libFuzzer starts. Its callback is a C function, and so can capture nothing.
  nonisolated(unsafe) fileprivate static var target: (any FuzzTarget)?

  static func main() throws {
    let key = try EncryptionKey(parsing: String(repeating: "5a", count: 32).utf8)
    let targets: [String: any FuzzTarget] = [
      "envelope": try EnvelopeTarget(key: key), "snapshot": SnapshotTarget(key: key), "policy": PolicyTarget(),
      "document": try DocumentTarget(key: key), "export": ExportTarget(key: key),
      "library": try LibraryTarget(key: key),
    ]
    guard let chosen = targets[ProcessInfo.processInfo.environment["FUZZ_TARGET", default: ""]] else {
      print("set FUZZ_TARGET to one of: \(targets.keys.sorted().joined(separator: ", "))")
      exit(2)
    }
    target = chosen
    if let corpus = CommandLine.arguments.dropFirst().first.map({ URL(fileURLWithPath: $0) }), corpus.hasDirectoryPath {
      for (number, seed) in try chosen.seeds().enumerated() {
        try Data(seed).write(to: corpus.appending(path: "seed-\(number)"))
      }
    }
    var count = CommandLine.argc
    var arguments = Optional(CommandLine.unsafeArgv)
    exit(LLVMFuzzerRunDriver(&count, &arguments, testOneInput))
  }
}

/// libFuzzer's own `main` is linked in, though never run, and refers to this name.
@_cdecl("LLVMFuzzerTestOneInput")
func testOneInput(_ bytes: UnsafePointer<UInt8>?, _ count: Int) -> Int32 {
  do {
    try Fuzzer.target?.test(Array(UnsafeBufferPointer(start: bytes, count: count)))
    return 0
  } catch {
    // A crash is how libFuzzer is told to keep the input.
    fatalError("unexpected error: \(error)")
  }
}
