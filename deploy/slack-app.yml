# The Slack app's manifest. At https://api.slack.com/apps choose "Create New App",
# then "From a manifest", and paste this. The app only posts: it needs no address.
display_information:
  name: contractbot
  description: Announces changes to data contracts.
features:
  bot_user:
    display_name: contractbot
oauth_config:
  scopes:
    bot:
      - chat:write         # to post announcements
      - chat:write.public  # to post in a public channel without an invitation
      - channels:read      # to find a public channel by its name
      - groups:read        # to find a private channel that it was invited to
      - channels:history   # to avoid posting twice in a public channel when Slack's answer is lost
      - groups:history     # to avoid posting twice in a private channel when Slack's answer is lost
settings:
  # The server keeps one token, and doesn't renew it.
  token_rotation_enabled: false
