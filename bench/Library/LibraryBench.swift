import FieldCrypto
import Foundation
import MigratorSQLite

/// Times the public API on a short value, as an application calls it. bench/bench.py reads its lines.
@main
enum LibraryBench {
  private struct WrongResult: Error {}

  private static let count = 500_000

  static func main() async throws {
    let key = try EncryptionKey.generate()
    let field = EncryptedField(
      table: "customers", column: "email", dialect: .sqlite, keys: FieldKeys(key), acceptsPlaintext: false)
    let index = LookupIndex(table: "customers", column: "email", dialect: .sqlite, key: .firstDataKey(key))
    let values = (0..<1000).map { "user\($0)@example.com" }
    let stored: [String] = try values.map { try field.seal($0) }
    let indexes: [String] = try values.map { try index.index(of: $0) }

    try measure("open", over: values.indices) { try field.open(String.self, from: stored[$0]) == values[$0] }
    try measure("seal", over: values.indices) { try field.seal(values[$0]) != stored[$0] }
    try measure("index", over: values.indices) { try index.index(of: values[$0]) == indexes[$0] }
    try await measureLaunch(over: URL(filePath: CommandLine.arguments[1]), with: key)
  }

  /// What an application pays at each launch once its store is migrated.
  private static func measureLaunch(over store: URL, with key: EncryptionKey) async throws {
    func launch() async throws {
      let policy = try Migrator.Policy(tables: [.init("customers", fields: ["email"])])
      try await Migrator(database: store, policy: policy, credential: .key(key)).run()
    }
    try await launch()
    let time = try await ContinuousClock().measure { for _ in 0..<100 { try await launch() } }
    print("launch", time / .microseconds(100))
  }

  private static func measure(_ name: String, over samples: Range<Int>, _ isRight: (Int) throws -> Bool) throws {
    let time = try ContinuousClock().measure {
      for number in 0..<count where try !isRight(number % samples.count) { throw WrongResult() }
    }
    print(name, time / .microseconds(count))
  }
}
