// swift-tools-version: 6.0
import PackageDescription

func app(_ name: String, using product: String, beside files: [String]) -> Target {
  let products = ["FieldCrypto", product].map { Target.Dependency.product(name: $0, package: "migrator") }
  return .executableTarget(name: name, dependencies: products + ["AppDatabase"], path: name, exclude: files)
}

let package = Package(
  name: "apps",
  platforms: [.macOS(.v15)],
  dependencies: [.package(name: "migrator", path: "../..")],
  targets: [
    app("finance", using: "MigratorSQLite", beside: ["fixture.sql"]),
    app("journal", using: "MigratorSQLite", beside: ["fixture.sql"]),
    app("wallet", using: "MigratorSQLite", beside: ["fixture.sql"]),
    app("diary", using: "MigratorKit", beside: ["fixture.sql", "migrator.yaml"]),
    app("vault", using: "MigratorSQLite", beside: ["fixture.plist"]),
    .target(name: "AppDatabase", dependencies: ["AppSQLite"], path: "AppDatabase"),
    .systemLibrary(name: "AppSQLite", path: "AppSQLite"),
  ]
)
