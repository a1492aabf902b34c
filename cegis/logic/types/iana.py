"""Numbers that IANA assigns, with the other names that firewalls use for them.

They stand here because the system's own lists differ between machines, and a proof must not.
"""


def _numbered(text: str) -> dict[str, int]:
    pairs = (item.split("=") for item in text.split())
    return {name: int(number) for name, number in pairs}


_KEYWORDS = _numbered("""
    hopopt=0 icmp=1 igmp=2 ggp=3 ipip=4 st=5 tcp=6 cbt=7 egp=8 igp=9 pup=12 udp=17 hmp=20 rdp=27
    dccp=33 xtp=36 ddp=37 ipv6=41 ipv6-route=43 ipv6-frag=44 idrp=45 rsvp=46 gre=47 dsr=48 esp=50
    ah=51 mobile=55 skip=57 icmpv6=58 ipv6-nonxt=59 ipv6-opts=60 eigrp=88 ospf=89 etherip=97
    encap=98 pim=103 ipcomp=108 vrrp=112 pgm=113 l2tp=115 isis=124 sctp=132 fc=133
    mobility-header=135 udplite=136 mpls-in-ip=137 manet=138 hip=139 shim6=140 wesp=141 rohc=142
    ethernet=143
""")
PROTOCOLS = {number: name for name, number in _KEYWORDS.items()}
PROTOCOL_NUMBERS = _KEYWORDS | _numbered("""
    icmpv4=1 ipinip=4 ipencap=4 ahp=51 ipv6-icmp=58 icmp6=58 ospfigp=89 carp=112
""")
SERVICES = _numbered("""
    echo=7 discard=9 daytime=13 chargen=19 ftp-data=20 ftp=21 ssh=22 telnet=23 smtp=25 time=37
    whois=43 tacacs=49 domain=53 dns=53 bootps=67 bootpc=68 tftp=69 gopher=70 finger=79 http=80
    www=80 www-http=80 kerberos=88 pop2=109 pop3=110 sunrpc=111 ident=113 auth=113 nntp=119 ntp=123
    netbios-ns=137 netbios-dgm=138 netbios-ssn=139 imap=143 imap4=143 snmp=161 snmptrap=162
    xdmcp=177 bgp=179 irc=194 ldap=389 https=443 microsoft-ds=445 smb=445 smtps=465 submissions=465
    isakmp=500 syslog=514 printer=515 lpd=515 rip=520 uucp=540 rtsp=554 submission=587 ipp=631
    ldaps=636 rsync=873 ftps=990 imaps=993 pop3s=995 socks=1080 openvpn=1194 ms-sql-s=1433
    mssql=1433 l2tp=1701 pptp=1723 radius=1812 radius-acct=1813 mqtt=1883 nfs=2049 mysql=3306
    rdp=3389 ms-wbt-server=3389 sip=5060 sips=5061 mdns=5353 postgresql=5432 postgres=5432
    amqp=5672 vnc=5900 redis=6379 http-alt=8080 mongodb=27017
""")
