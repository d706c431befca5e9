"""What joins Salt to each provider: profiles, connections and shared arguments."""
