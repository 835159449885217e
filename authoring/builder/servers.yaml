# Well-known MCP servers, each as it is written under `tools`. One with no headers has each person sign in to it.
github:
  type: mcp
  description: GitHub repositories, issues and pull requests
  url: https://api.githubcopilot.com/mcp/
  headers: {Authorization: "Bearer ${GITHUB_TOKEN}"}
linear: {type: mcp, description: Linear issues and projects, url: "https://mcp.linear.app/mcp"}
notion: {type: mcp, description: Notion pages and databases, url: "https://mcp.notion.com/mcp"}
atlassian: {type: mcp, description: Jira and Confluence, url: "https://mcp.atlassian.com/v1/mcp"}
sentry: {type: mcp, description: Sentry errors, url: "https://mcp.sentry.dev/mcp"}
stripe: {type: mcp, description: Stripe customers and payments, url: "https://mcp.stripe.com"}
context7: {type: mcp, description: Documentation of software libraries, url: "https://mcp.context7.com/mcp"}
time:
  type: mcp
  description: The time, in any zone
  command: uvx
  args: [mcp-server-time]
  sandbox: {allow_network: true}
