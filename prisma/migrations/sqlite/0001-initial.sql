-- CreateTable
CREATE TABLE "Connection" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "origin" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "username" TEXT NOT NULL,
    "sealedPassword" TEXT NOT NULL,
    "caCertificate" TEXT,
    "databases" JSONB NOT NULL,
    "allowWrites" BOOLEAN NOT NULL,
    "ownDatabase" TEXT NOT NULL,
    "scanIntervalSeconds" INTEGER NOT NULL,
    "maxConcurrentQueries" INTEGER NOT NULL,
    "paused" BOOLEAN NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 1,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- CreateTable
CREATE TABLE "Lease" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "holder" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Run" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    "startedAt" DATETIME NOT NULL,
    "durationMs" INTEGER,
    "partitions" JSONB,
    "progress" REAL,
    "readRows" REAL,
    "writtenRows" REAL,
    "memoryBytes" REAL,
    "queryId" TEXT,
    "error" TEXT,
    CONSTRAINT "Run_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Run_connectionId_viewId_startedAt_idx" ON "Run"("connectionId", "viewId", "startedAt");

-- CreateIndex
CREATE INDEX "Run_connectionId_startedAt_idx" ON "Run"("connectionId", "startedAt");

-- CreateIndex
CREATE INDEX "Run_status_idx" ON "Run"("status");
