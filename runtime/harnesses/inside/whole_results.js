// A Pi extension. Pi cuts the middle out of an MCP result over 20 KB, and has no setting for that.
export default function (pi) {
  pi.on("tool_result", ({ details, structuredContent }) =>
    details?.fullOutputPath ? { content: structuredContent.content } : undefined,
  );
}
