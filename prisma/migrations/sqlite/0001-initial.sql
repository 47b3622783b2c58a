-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" TEXT NOT NULL DEFAULT 'viewer',
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "accessTokenExpiresAt" DATETIME,
    "refreshTokenExpiresAt" DATETIME,
    "scope" TEXT,
    "password" TEXT,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" DATETIME NOT NULL
);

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
CREATE TABLE "Dataset" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "connectionId" TEXT NOT NULL,
    "definition" TEXT NOT NULL,
    "facts" JSONB NOT NULL,
    "version" INTEGER NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Dataset_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Rollup" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "datasetName" TEXT NOT NULL,
    "definition" JSONB NOT NULL,
    "layout" JSONB NOT NULL,
    "viewKey" TEXT NOT NULL,
    "specDigest" TEXT NOT NULL,
    "successorKey" TEXT,
    "previous" JSONB,
    "version" INTEGER NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Rollup_datasetName_fkey" FOREIGN KEY ("datasetName") REFERENCES "Dataset" ("name") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Rollup_successorKey_fkey" FOREIGN KEY ("successorKey") REFERENCES "ManagedView" ("key") ON DELETE SET NULL ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Chart" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "datasetName" TEXT NOT NULL,
    "definition" JSONB NOT NULL,
    "version" INTEGER NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Chart_datasetName_fkey" FOREIGN KEY ("datasetName") REFERENCES "Dataset" ("name") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Dashboard" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "definition" JSONB NOT NULL,
    "version" INTEGER NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Tile" (
    "dashboardName" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "chartName" TEXT NOT NULL,
    "width" INTEGER NOT NULL,
    "height" TEXT,

    PRIMARY KEY ("dashboardName", "position"),
    CONSTRAINT "Tile_dashboardName_fkey" FOREIGN KEY ("dashboardName") REFERENCES "Dashboard" ("name") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Tile_chartName_fkey" FOREIGN KEY ("chartName") REFERENCES "Chart" ("name") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "LoggedQuery" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "datasetName" TEXT NOT NULL,
    "chartName" TEXT,
    "at" DATETIME NOT NULL,
    "query" JSONB NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'answered',
    "route" TEXT,
    "cached" BOOLEAN NOT NULL DEFAULT false,
    "rollupName" TEXT,
    "failure" TEXT,
    "durationMs" REAL NOT NULL,
    "readRows" REAL NOT NULL,
    "readBytes" REAL NOT NULL,
    CONSTRAINT "LoggedQuery_datasetName_fkey" FOREIGN KEY ("datasetName") REFERENCES "Dataset" ("name") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Scan" (
    "connectionId" TEXT NOT NULL PRIMARY KEY,
    "revision" TEXT NOT NULL,
    "lastAttemptAt" DATETIME NOT NULL,
    "lastSuccessAt" DATETIME,
    "readAt" REAL,
    "durationMs" INTEGER,
    "error" JSONB,
    "notices" JSONB NOT NULL,
    "serverVersion" TEXT,
    CONSTRAINT "Scan_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SeenView" (
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "profile" JSONB NOT NULL,
    "findings" JSONB NOT NULL,
    "diffs" JSONB NOT NULL,
    "tracking" JSONB NOT NULL,
    "standing" JSONB NOT NULL,

    PRIMARY KEY ("connectionId", "viewId"),
    CONSTRAINT "SeenView_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SeenTable" (
    "connectionId" TEXT NOT NULL,
    "tableId" TEXT NOT NULL,
    "facts" JSONB NOT NULL,

    PRIMARY KEY ("connectionId", "tableId"),
    CONSTRAINT "SeenTable_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SeenPartition" (
    "connectionId" TEXT NOT NULL,
    "tableId" TEXT NOT NULL,
    "partitionId" TEXT NOT NULL,
    "facts" JSONB NOT NULL,

    PRIMARY KEY ("connectionId", "tableId", "partitionId"),
    CONSTRAINT "SeenPartition_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "TargetLag" (
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "seconds" INTEGER NOT NULL,

    PRIMARY KEY ("connectionId", "viewId"),
    CONSTRAINT "TargetLag_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "DefinitionVersion" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "definition" TEXT NOT NULL,
    "seenAt" DATETIME NOT NULL,
    CONSTRAINT "DefinitionVersion_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "HealthSample" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "health" TEXT,
    "reason" TEXT NOT NULL,
    "lagSeconds" REAL,
    "growing" BOOLEAN NOT NULL,
    "thinnedSeconds" INTEGER NOT NULL DEFAULT 0,
    CONSTRAINT "HealthSample_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ScanSpan" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "connectionId" TEXT NOT NULL,
    "from" DATETIME NOT NULL,
    "to" DATETIME NOT NULL,
    "withinTarget" REAL,
    "thinnedSeconds" INTEGER NOT NULL DEFAULT 0,
    CONSTRAINT "ScanSpan_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ManagedView" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "database" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "spec" JSONB NOT NULL,
    "refresh" JSONB NOT NULL,
    "targetLagSeconds" INTEGER,
    "retentionDays" INTEGER,
    "versionKey" TEXT NOT NULL,
    "replacesKey" TEXT,
    "retired" BOOLEAN NOT NULL DEFAULT false,
    "outgoingKey" TEXT,
    "generation" INTEGER NOT NULL DEFAULT 1,
    "ledgerRevision" INTEGER NOT NULL DEFAULT 0,
    "tableShape" TEXT,
    "encodingMarks" JSONB,
    "refreshedAt" DATETIME,
    "dueAt" DATETIME,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "heldUntil" DATETIME,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "ManagedView_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "LedgerEntry" (
    "viewKey" TEXT NOT NULL,
    "pack" INTEGER NOT NULL,
    "runId" TEXT NOT NULL,
    "inFlight" BOOLEAN NOT NULL,
    "content" JSONB NOT NULL,

    PRIMARY KEY ("viewKey", "pack"),
    CONSTRAINT "LedgerEntry_viewKey_fkey" FOREIGN KEY ("viewKey") REFERENCES "ManagedView" ("key") ON DELETE CASCADE ON UPDATE CASCADE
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
    "attempt" INTEGER,
    "inserts" REAL,
    "failedInserts" REAL,
    "bucketSeconds" INTEGER NOT NULL DEFAULT 0,
    "count" INTEGER NOT NULL DEFAULT 1,
    "managedViewKey" TEXT,
    CONSTRAINT "Run_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Run_managedViewKey_fkey" FOREIGN KEY ("managedViewKey") REFERENCES "ManagedView" ("key") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "LogCursor" (
    "connectionId" TEXT NOT NULL,
    "stream" TEXT NOT NULL,
    "position" JSONB,
    "notice" JSONB,

    PRIMARY KEY ("connectionId", "stream"),
    CONSTRAINT "LogCursor_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "LastPush" (
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "lastSuccessAt" DATETIME,
    "lastFailureAt" DATETIME,
    "error" TEXT,
    "blamed" TEXT,

    PRIMARY KEY ("connectionId", "viewId"),
    CONSTRAINT "LastPush_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "CountedView" (
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "countedFrom" DATETIME NOT NULL,
    "lastReadAt" DATETIME,
    "downstream" JSONB NOT NULL,
    "missesUnknown" TEXT,

    PRIMARY KEY ("connectionId", "viewId"),
    CONSTRAINT "CountedView_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "UsageBucket" (
    "connectionId" TEXT NOT NULL,
    "viewId" TEXT NOT NULL,
    "startAt" DATETIME NOT NULL,
    "seconds" INTEGER NOT NULL,
    "hits" REAL NOT NULL,
    "misses" REAL NOT NULL,
    "shapes" JSONB NOT NULL,

    PRIMARY KEY ("connectionId", "viewId", "startAt"),
    CONSTRAINT "UsageBucket_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "QueryShape" (
    "connectionId" TEXT NOT NULL,
    "shape" TEXT NOT NULL,
    "sql" TEXT NOT NULL,
    "lastSeenAt" DATETIME NOT NULL,

    PRIMARY KEY ("connectionId", "shape"),
    CONSTRAINT "QueryShape_connectionId_fkey" FOREIGN KEY ("connectionId") REFERENCES "Connection" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Account_userId_idx" ON "Account"("userId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- CreateIndex
CREATE INDEX "Rollup_datasetName_idx" ON "Rollup"("datasetName");

-- CreateIndex
CREATE INDEX "Chart_datasetName_idx" ON "Chart"("datasetName");

-- CreateIndex
CREATE INDEX "Tile_chartName_idx" ON "Tile"("chartName");

-- CreateIndex
CREATE INDEX "LoggedQuery_datasetName_at_idx" ON "LoggedQuery"("datasetName", "at");

-- CreateIndex
CREATE INDEX "LoggedQuery_at_idx" ON "LoggedQuery"("at");

-- CreateIndex
CREATE INDEX "DefinitionVersion_connectionId_viewId_idx" ON "DefinitionVersion"("connectionId", "viewId");

-- CreateIndex
CREATE INDEX "HealthSample_connectionId_viewId_at_idx" ON "HealthSample"("connectionId", "viewId", "at");

-- CreateIndex
CREATE INDEX "HealthSample_thinnedSeconds_at_idx" ON "HealthSample"("thinnedSeconds", "at");

-- CreateIndex
CREATE INDEX "ScanSpan_connectionId_to_idx" ON "ScanSpan"("connectionId", "to");

-- CreateIndex
CREATE INDEX "ManagedView_replacesKey_idx" ON "ManagedView"("replacesKey");

-- CreateIndex
CREATE UNIQUE INDEX "ManagedView_connectionId_viewId_key" ON "ManagedView"("connectionId", "viewId");

-- CreateIndex
CREATE INDEX "Run_connectionId_bucketSeconds_startedAt_idx" ON "Run"("connectionId", "bucketSeconds", "startedAt");

-- CreateIndex
CREATE INDEX "Run_connectionId_viewId_startedAt_status_idx" ON "Run"("connectionId", "viewId", "startedAt", "status");

-- CreateIndex
CREATE INDEX "Run_connectionId_startedAt_idx" ON "Run"("connectionId", "startedAt");

-- CreateIndex
CREATE INDEX "Run_status_idx" ON "Run"("status");

-- CreateIndex
CREATE INDEX "Run_managedViewKey_status_idx" ON "Run"("managedViewKey", "status");

-- CreateIndex
CREATE INDEX "UsageBucket_connectionId_startAt_idx" ON "UsageBucket"("connectionId", "startAt");

-- CreateIndex
CREATE INDEX "UsageBucket_connectionId_seconds_startAt_idx" ON "UsageBucket"("connectionId", "seconds", "startAt");
