# Rendered when its step starts, so the mine has the new servers. Pillar: backends_file (a path).
{% set addresses = [] %}
{% for servers in salt["mine.get"](pillar["builders"], "web_servers").values() %}
{%   do addresses.extend(servers | map(attribute="public_ip") | select) %}
{% endfor %}

backends:
  file.managed:
    - name: {{ pillar.get("backends_file", "/etc/web-backends") | yaml_encode }}
    - contents: {{ addresses | sort | join("\n") | yaml_encode }}
